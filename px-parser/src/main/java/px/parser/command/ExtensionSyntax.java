package px.parser.command;

import static px.parser.command.SettingSyntax.ifAtEnd;

import java.util.Optional;
import px.parser.command.ControlStatement.CreateExtension;
import px.parser.command.ControlStatement.DropExtension;
import px.parser.command.ControlStatement.Load;
import px.parser.lex.Token;

/** CREATE EXTENSION, DROP EXTENSION and LOAD. */
final class ExtensionSyntax {
  private ExtensionSyntax() {}

  static Optional<ControlStatement> parse(Cursor cursor) {
    if (cursor.take("create", "extension")) {
      return create(cursor);
    }
    if (cursor.take("drop", "extension")) {
      boolean ifExists = cursor.take("if", "exists");
      String name = String.join(".", cursor.takeName());
      boolean cascade = !cursor.take("restrict") && cursor.take("cascade");
      return ifAtEnd(cursor, new DropExtension(name, ifExists, cascade));
    }
    if (cursor.take("load") && cursor.peek().kind() == Token.Kind.STRING) {
      String path = cursor.next().value();
      String file = path.substring(path.lastIndexOf('/') + 1);
      return ifAtEnd(cursor, new Load(file.replaceFirst("\\.so$", "")));
    }
    return Optional.empty();
  }

  private static Optional<ControlStatement> create(Cursor cursor) {
    boolean ifNotExists = cursor.take("if", "not", "exists");
    String name = String.join(".", cursor.takeName());
    Optional<String> schema = Optional.empty();
    cursor.take("with");
    while (!cursor.atEnd()) {
      if (cursor.take("schema") && cursor.peek().isName()) {
        schema = Optional.of(cursor.next().value());
      } else if (!cursor.take("cascade")
          && !(cursor.take("version") && cursor.takeValue().isPresent())) {
        return Optional.empty();
      }
    }
    return Optional.of(new CreateExtension(name, ifNotExists, schema));
  }
}
