<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>px</groupId><artifactId>px</artifactId><version>0.1.0</version></parent>
  <artifactId>px-bench</artifactId>
  <description>Data generators and side-by-side benchmarks; not shipped</description>
  <dependencies>
    <dependency><groupId>org.postgresql</groupId><artifactId>postgresql</artifactId></dependency>
    <dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId></dependency>
    <dependency><groupId>io.trino.tpch</groupId><artifactId>tpch</artifactId></dependency>
    <dependency><groupId>org.duckdb</groupId><artifactId>duckdb_jdbc</artifactId><scope>runtime</scope><optional>true</optional></dependency>
  </dependencies>
  <build>
    <pluginManagement>
      <plugins>
        <!-- scripts/bench asks it for the class path. -->
        <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.11.0</version></plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
