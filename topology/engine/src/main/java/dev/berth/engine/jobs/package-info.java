/** Rules for a job's life, from its submission through its attempts to its end. */
package dev.berth.engine.jobs;
