package px.plan.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The hand-made arithmetic under the formats, against Java's own where that means the same. */
class ValuesTest {
  private final Random random = new Random(1);

  @Test
  void integersOfEveryLengthPrintInDecimal() {
    var out = new ValueBuffer();
    var expected = new StringBuilder();
    LongStream.concat(
            LongStream.iterate(1, power -> power * 10)
                .limit(19)
                .flatMap(power -> LongStream.of(power - 1, power, -power)),
            random.longs(20_000).map(bits -> bits >> random.nextInt(64)))
        .forEach(value -> {
          out.putDecimal(value);
          expected.append(value);
        });
    assertThat(out.toString()).isEqualTo(expected.toString());
  }

  @Test
  void theCalendarIsProlepticGregorian() {
    LongStream.concat(
            LongStream.range(-800, 800), random.longs(20_000, Calendar.MIN_DATE, Calendar.END_DATE))
        .forEach(days -> {
          LocalDate date = LocalDate.of(2000, 1, 1).plusDays(days);
          long civil = Calendar.civil(days);
          assertThat(
                  LocalDate.of(
                      (int) Calendar.year(civil), Calendar.month(civil), Calendar.day(civil)))
              .isEqualTo(date);
          assertThat(Calendar.days(date.getYear(), date.getMonthValue(), date.getDayOfMonth()))
              .isEqualTo(days);
          assertThat(Calendar.isoWeek(days)).isEqualTo(date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
          assertThat(Calendar.addMonths(days, -13) - days)
              .isEqualTo(date.minusMonths(13).toEpochDay() - date.toEpochDay());
        });
  }
}
