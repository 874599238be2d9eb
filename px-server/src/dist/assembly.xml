<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>dist</id>
  <formats><format>tar.gz</format></formats>
  <baseDirectory>px-${project.version}</baseDirectory>
  <files>
    <file><source>src/dist/px</source><outputDirectory>bin</outputDirectory><fileMode>0755</fileMode></file>
    <file><source>src/main/resources/px/jvm.options</source><outputDirectory>lib</outputDirectory></file>
    <file><source>../scripts/lib/java.sh</source><outputDirectory>lib</outputDirectory></file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes><include>*.md</include><include>docs/**</include><include>etc/**</include><include>sql/**</include></includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet><outputDirectory>lib</outputDirectory><fileMode>0644</fileMode></dependencySet>
  </dependencySets>
</assembly>
