/**
 * A broker and a registry inside the process, on loopback, for {@code berth dev} and tests. Of
 * Berth it uses only {@code schemas} and its {@code host}.
 */
package dev.berth.embedded;
