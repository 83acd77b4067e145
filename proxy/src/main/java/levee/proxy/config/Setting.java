package levee.proxy.config;

import java.util.List;

/**
 * What was written for one key, before its type is known.
 *
 * @param origin where, for messages: {@code levee.yaml:12}, {@code --node} or {@code LEVEE_MODE}
 * @param texts none for a key left blank, several for a list
 */
record Setting(String origin, List<String> texts) {}
