<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>px</groupId><artifactId>px</artifactId><version>0.1.0</version></parent>
  <artifactId>px-executor</artifactId>
  <description>Runs a slice</description>
  <dependencies>
    <dependency><groupId>px</groupId><artifactId>px-plan</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-catalog</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-motion</artifactId></dependency>
    <dependency><groupId>com.github.ben-manes.caffeine</groupId><artifactId>caffeine</artifactId></dependency>
    <dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
  </dependencies>
</project>
