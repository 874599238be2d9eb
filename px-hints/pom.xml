<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>px</groupId><artifactId>px</artifactId><version>0.1.0</version></parent>
  <artifactId>px-hints</artifactId>
  <description>Hint comment to hints</description>
  <dependencies>
    <dependency><groupId>px</groupId><artifactId>px-parser</artifactId></dependency>
  </dependencies>
</project>
