/**
 * Settings as an operator gives them: {@code config/levee.yaml} for the defaults, then a YAML file,
 * the environment and flags. Knows the syntax of values, not their meaning: each package declares
 * its keys as a record, whose components are the keys in camel case. Depends on nothing else in
 * Levee.
 */
@NullMarked
package levee.proxy.config;

import org.jspecify.annotations.NullMarked;
