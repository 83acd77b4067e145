package levee.testbed.rivers;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/** A measurement column. It observes every line to find its type, and then reads values. */
final class CsvColumn {
  private static final Set<String> MISSING =
      Set.of("", "na", "n/a", "#n/a", "nan", "null", "none", "-");

  /** A leading zero marks a code, which a number would not preserve. */
  private static final Pattern INTEGER = Pattern.compile("[+-]?(0|[1-9]\\d{0,17})");

  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?((0|[1-9]\\d*)(\\.\\d*)?|\\.\\d+)([eE][+-]?\\d+)?");
  private static final Pattern THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2},\\d{3}");
  private static final Pattern FORMATTED = Pattern.compile("[+-]?\\d+([,.' \\u202f]\\d+)+");

  private final int index;
  private final String name;
  private final boolean decimalComma;
  private long integers;
  private long decimals;
  private long booleans;
  private long texts;
  private boolean commaIsDecimal;
  private CsvFile.@Nullable Line firstText;
  private CsvFile.@Nullable Line firstAmbiguous;

  CsvColumn(int index, String name, boolean decimalComma) {
    this.index = index;
    this.name = name;
    this.decimalComma = decimalComma;
  }

  String name() {
    return name;
  }

  void observe(CsvFile.Line line) {
    String cell = line.cell(index);
    if (missing(cell)) {
      return;
    }
    if (INTEGER.matcher(number(cell)).matches()) {
      integers++;
    } else if (DECIMAL.matcher(number(cell)).matches()) {
      decimals++;
      if (THOUSANDS.matcher(cell).matches()) {
        firstAmbiguous = firstAmbiguous == null ? line : firstAmbiguous;
      } else {
        commaIsDecimal |= cell.contains(",");
      }
    } else if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      booleans++;
    } else {
      texts++;
      firstText = firstText == null ? line : firstText;
    }
  }

  /** Fails rather than turn a column of numbers into text for the sake of some odd cells. */
  ColumnType type() {
    long numbers = integers + decimals;
    if (firstText != null
        && (numbers > texts || FORMATTED.matcher(firstText.cell(index)).matches())) {
      throw notANumber(firstText);
    }
    if (texts > 0 || (booleans > 0 && numbers > 0) || booleans + numbers == 0) {
      return ColumnType.VARCHAR;
    }
    if (firstAmbiguous != null && !commaIsDecimal) {
      throw notANumber(firstAmbiguous);
    }
    if (booleans > 0) {
      return ColumnType.BOOLEAN;
    }
    return decimals > 0 ? ColumnType.DOUBLE : ColumnType.SINT64;
  }

  Value value(CsvFile.Line line) {
    String cell = line.cell(index);
    ColumnType type = type();
    if (type == ColumnType.VARCHAR ? cell.isEmpty() : missing(cell)) {
      return Value.NULL;
    }
    return switch (type) {
      case SINT64, TIMESTAMP -> new Value.Int(Long.parseLong(number(cell)));
      case DOUBLE -> new Value.Real(Double.parseDouble(number(cell)));
      case BOOLEAN -> new Value.Bool(Boolean.parseBoolean(cell));
      case VARCHAR, BLOB -> Value.text(cell);
    };
  }

  private IllegalArgumentException notANumber(CsvFile.Line line) {
    return line.error(
        "'%s' in column %s is not a plain number: write it as in 1234.5, or leave it empty"
            .formatted(line.cell(index), name));
  }

  private String number(String cell) {
    return (decimalComma ? cell.replace(',', '.') : cell).replace('\u2212', '-');
  }

  private static boolean missing(String cell) {
    return MISSING.contains(cell.toLowerCase(Locale.ROOT));
  }
}
