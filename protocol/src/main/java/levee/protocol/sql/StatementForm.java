package levee.protocol.sql;

/**
 * A statement without its literals, comments and spacing.
 *
 * @param id 16 hex digits. Rules name it, so it must stay the same from release to release
 * @param text printable ASCII, cut short if it is long
 */
public record StatementForm(String id, String text) {}
