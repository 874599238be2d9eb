package px.server.wire;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameter values of a Bind message, with its format codes. */
public record Arguments(List<Integer> formats, List<byte @Nullable []> values) {
  public static final Arguments NONE = new Arguments(List.of(), List.of());

  public static Arguments ofText(List<String> values, Charset charset) {
    return new Arguments(
        List.of(), values.stream().<byte @Nullable []>map(text -> text.getBytes(charset)).toList());
  }

  /** Reads them from a Bind message whose two names have been read. */
  public static Arguments read(Fields bind) {
    int count = bind.int16();
    var formats = new ArrayList<Integer>();
    for (int i = 0; i < count; i++) {
      formats.add(bind.int16());
    }
    return new Arguments(formats, bind.values());
  }
}
