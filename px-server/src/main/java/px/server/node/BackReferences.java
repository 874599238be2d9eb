package px.server.node;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.type.WritableTypeId;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.std.DelegatingSerializer;

/**
 * Writes an object once in a message, and from then on only its number. Most of a plan is the same
 * few columns and types, over and over. Jackson's own object ids cannot build records from arrays.
 */
@SuppressWarnings("serial")
final class BackReferences {
  private BackReferences() {}

  static JacksonModule to(Set<Class<?>> classes) {
    return new SimpleModule("back references")
        .setSerializerModifier(
            new ValueSerializerModifier() {
              @Override
              public ValueSerializer<?> modifySerializer(
                  SerializationConfig config,
                  BeanDescription.Supplier bean,
                  ValueSerializer<?> whole) {
                return classes.contains(bean.getBeanClass()) ? new Writer(whole) : whole;
              }
            })
        .setDeserializerModifier(
            new ValueDeserializerModifier() {
              @Override
              public ValueDeserializer<?> modifyDeserializer(
                  DeserializationConfig config,
                  BeanDescription.Supplier bean,
                  ValueDeserializer<?> whole) {
                return classes.contains(bean.getBeanClass()) ? new Reader(whole) : whole;
              }
            });
  }

  @SuppressWarnings("unchecked") // A context either reads or writes, so it has one kind of table.
  private static <T> T table(DatabindContext message, Supplier<T> empty) {
    Object table = message.getAttribute(BackReferences.class);
    if (table == null) {
      table = empty.get();
      message.setAttribute(BackReferences.class, table);
    }
    return (T) table;
  }

  private static final class Writer extends DelegatingSerializer {
    Writer(ValueSerializer<?> whole) {
      super(whole);
    }

    @Override
    protected ValueSerializer<Object> newDelegatingInstance(ValueSerializer<?> whole) {
      return new Writer(whole);
    }

    @Override
    public void serialize(Object value, JsonGenerator out, SerializationContext message) {
      IdentityHashMap<Object, Integer> numbers = table(message, IdentityHashMap::new);
      Integer number = numbers.get(value);
      if (number == null) {
        super.serialize(value, out, message);
        numbers.put(value, numbers.size());
      } else {
        out.writeNumber(number);
      }
    }

    @Override
    public void serializeWithType(
        Object value, JsonGenerator out, SerializationContext message, TypeSerializer family) {
      WritableTypeId name =
          family.writeTypePrefix(out, message, family.typeId(value, JsonToken.VALUE_NUMBER_INT));
      serialize(value, out, message);
      family.writeTypeSuffix(out, message, name);
    }
  }

  private static final class Reader extends DelegatingDeserializer {
    Reader(ValueDeserializer<?> whole) {
      super(whole);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> whole) {
      return new Reader(whole);
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext message) {
      List<Object> numbered = table(message, ArrayList::new);
      if (in.hasToken(JsonToken.VALUE_NUMBER_INT)) {
        return numbered.get(in.getIntValue());
      }
      Object value = super.deserialize(in, message);
      numbered.add(value);
      return value;
    }
  }
}
