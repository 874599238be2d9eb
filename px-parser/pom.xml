<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>px</groupId><artifactId>px</artifactId><version>0.1.0</version></parent>
  <artifactId>px-parser</artifactId>
  <description>SQL text to syntax tree</description>
  <dependencies>
    <dependency><groupId>org.antlr</groupId><artifactId>antlr4-runtime</artifactId></dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <groupId>org.antlr</groupId>
        <artifactId>antlr4-maven-plugin</artifactId>
        <version>${antlr.version}</version>
        <configuration><listener>false</listener><visitor>false</visitor></configuration>
        <executions><execution><goals><goal>antlr4</goal></goals></execution></executions>
      </plugin>
    </plugins>
  </build>
</project>
