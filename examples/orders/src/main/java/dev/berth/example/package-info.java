/** Orders become jobs, and their outcomes become invoices. */
@NullMarked
package dev.berth.example;

import org.jspecify.annotations.NullMarked;
