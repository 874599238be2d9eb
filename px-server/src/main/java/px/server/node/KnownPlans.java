package px.server.node;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.nio.ByteBuffer;
import java.time.Duration;
import px.plan.QueryPlan;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;

/**
 * A plan travels as bytes of its own, so that one that runs again is written and read only once.
 */
final class KnownPlans {
  /** A few hundred plans, which take far more once they are read. */
  private static final long MOST_BYTES = 1 << 20;

  private static final Duration UNUSED_FOR = Duration.ofMinutes(10);

  private final LoadingCache<QueryPlan, byte[]> written;
  private final LoadingCache<ByteBuffer, QueryPlan> read;

  @SuppressWarnings("ByteBufferBackingArray") // Each key wraps a whole array.
  KnownPlans(ObjectMapper mapper) {
    written =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .weakKeys()
            .maximumWeight(MOST_BYTES)
            .weigher((QueryPlan _, byte[] bytes) -> bytes.length)
            .build(mapper.writerFor(QueryPlan.class)::writeValueAsBytes);
    read =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MOST_BYTES)
            .weigher((ByteBuffer bytes, QueryPlan _) -> bytes.remaining())
            .expireAfterAccess(UNUSED_FOR)
            .build(bytes -> mapper.readValue(bytes.array(), QueryPlan.class));
  }

  byte[] bytesOf(QueryPlan plan) {
    return written.get(plan);
  }

  JacksonModule module() {
    return new SimpleModule("known plans")
        .addSerializer(
            QueryPlan.class,
            new ValueSerializer<QueryPlan>() {
              @Override
              public void serialize(
                  QueryPlan plan, JsonGenerator out, SerializationContext unused) {
                out.writeBinary(bytesOf(plan));
              }
            })
        .addDeserializer(
            QueryPlan.class,
            new ValueDeserializer<QueryPlan>() {
              @Override
              public QueryPlan deserialize(JsonParser in, DeserializationContext unused) {
                return read.get(ByteBuffer.wrap(in.getBinaryValue()));
              }
            });
  }
}
