package px.server.node;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import px.plan.Column;
import px.plan.QueryPlan;
import px.plan.Routine;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.dataformat.smile.SmileFactory;
import tools.jackson.dataformat.smile.SmileMapper;
import tools.jackson.dataformat.smile.SmileWriteFeature;

/**
 * Messages to bytes and back, as Smile. Only the records that {@link Message} can reach are ever
 * built: a member of a sealed family is named within that family, never by its class.
 */
public final class MessageCodec {
  private static final int MAX_DEPTH = 2000;
  private static final Set<Class<?>> TYPES = new LinkedHashSet<>();
  private static final Set<Class<?>> IN_PLANS = new HashSet<>();
  private static final SmileMapper PLAIN = mapper();
  private static final KnownPlans PLANS = new KnownPlans(PLAIN);
  private static final SmileMapper MAPPER = PLAIN.rebuild().addModule(PLANS.module()).build();
  private static final ObjectWriter WRITER = MAPPER.writerFor(Message.class);
  private static final ObjectReader READER = MAPPER.readerFor(Message.class);

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
  private interface SealedFamily {}

  /** Both ends are one build, so a record's components need no names. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  private interface ByPosition {}

  private MessageCodec() {}

  public static byte[] encode(Message message) {
    return WRITER.writeValueAsBytes(message);
  }

  public static Message decode(byte[] bytes) {
    return READER.readValue(bytes);
  }

  /** Does ahead of time most of the work of encoding a message with this plan. */
  public static void prepare(QueryPlan plan) {
    var _ = PLANS.bytesOf(plan);
  }

  /** Introspects every record now, which would otherwise cost the first queries a second. */
  @SuppressWarnings("CheckReturnValue")
  public static void warmUp() {
    for (Class<?> type : TYPES) {
      SmileMapper mapper = IN_PLANS.contains(type) ? PLAIN : MAPPER;
      mapper.readerFor(type);
      mapper.writerFor(type);
    }
  }

  private static SmileMapper mapper() {
    collect(QueryPlan.class);
    IN_PLANS.addAll(TYPES);
    collect(Message.class);
    SmileFactory factory =
        SmileFactory.builder()
            .enable(SmileWriteFeature.CHECK_SHARED_STRING_VALUES)
            .disable(SmileWriteFeature.ENCODE_BINARY_AS_7BIT)
            .streamReadConstraints(
                StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .streamWriteConstraints(
                StreamWriteConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();
    SmileMapper.Builder builder =
        SmileMapper.builder(factory)
            .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .addModule(BackReferences.to(Set.of(Column.class, px.plan.Type.class, Routine.class)))
            // A record's helpers, such as isEmpty(), are not part of it.
            .changeDefaultVisibility(
                visible -> visible.withVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE));
    TYPES.stream()
        .filter(Class::isInterface)
        .forEach(family -> builder.addMixIn(family, SealedFamily.class));
    TYPES.stream()
        .filter(type -> type.isRecord() && type.getRecordComponents().length > 0)
        .forEach(record -> builder.addMixIn(record, ByPosition.class));
    return builder.build();
  }

  private static void collect(Type type) {
    if (type instanceof ParameterizedType generic) {
      for (Type argument : generic.getActualTypeArguments()) {
        collect(argument);
      }
    } else if (type instanceof Class<?> record && record.isRecord() && TYPES.add(record)) {
      for (RecordComponent component : record.getRecordComponents()) {
        collect(component.getGenericType());
      }
    } else if (type instanceof Class<?> family
        && family.isInterface()
        && family.isSealed()
        && TYPES.add(family)) {
      for (Class<?> member : family.getPermittedSubclasses()) {
        collect(member);
      }
    }
  }
}
