package levee.proxy.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * One line of the route's answer, as JSON.
 *
 * @param done the part of the whole survey that is counted, from 0 to 1
 * @param series how many series are finished, {@code of} how many
 * @param rows found so far
 * @param empty the finished series that have no rows in the range, as they are written to ask for
 *     one
 */
public record SurveyProgress(
    double done,
    int series,
    int of,
    long rows,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> empty) {
  public SurveyProgress {
    empty = empty == null ? List.of() : List.copyOf(empty);
  }
}
