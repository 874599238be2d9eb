<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>px</groupId><artifactId>px</artifactId><version>0.1.0</version></parent>
  <artifactId>px-server</artifactId>
  <description>The processes and the px command</description>
  <dependencies>
    <dependency><groupId>px</groupId><artifactId>px-parser</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-hints</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-catalog</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-plan</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-optimizer</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-motion</artifactId></dependency>
    <dependency><groupId>px</groupId><artifactId>px-executor</artifactId></dependency>
    <dependency><groupId>io.netty</groupId><artifactId>netty-codec-http</artifactId></dependency>
    <dependency><groupId>com.impossibl.pgjdbc-ng</groupId><artifactId>pgjdbc-ng</artifactId></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId></dependency>
    <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-registry-prometheus</artifactId></dependency>
    <dependency><groupId>tools.jackson.dataformat</groupId><artifactId>jackson-dataformat-smile</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>runtime</scope></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><scope>test</scope></dependency>
  </dependencies>
  <build>
    <resources>
      <resource><directory>src/main/resources</directory></resource>
      <resource>
        <directory>../sql</directory>
        <targetPath>px/sql</targetPath>
        <includes><include>*.sql</include></includes>
      </resource>
    </resources>
  </build>
</project>
