/** The kernel's control groups, v1 and v2. Groups are made only beneath the agent's own. */
@NullMarked
package dev.berth.agent.cgroup;

import org.jspecify.annotations.NullMarked;
