/**
 * Settings as an operator gives them: a YAML file, the environment over it, and flags over both.
 * Knows the syntax of values, not their meaning: each package reads its own keys from a {@link
 * levee.proxy.config.Section}. Depends on nothing else in Levee.
 */
@NullMarked
package levee.proxy.config;

import org.jspecify.annotations.NullMarked;
