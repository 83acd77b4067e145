package levee.proxy.admin;

/**
 * One line of the route's answer, as JSON.
 *
 * @param done the part of the whole survey that is counted, from 0 to 1
 * @param series how many series are finished, {@code of} how many
 * @param rows found so far
 */
public record SurveyProgress(double done, int series, int of, long rows) {}
