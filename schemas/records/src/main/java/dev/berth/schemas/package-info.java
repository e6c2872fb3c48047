/** The failures that a user can mend, which every module throws. It uses nothing else of Berth. */
package dev.berth.schemas;
