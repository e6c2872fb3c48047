package dev.berth.agent.attempts;

import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.driver.TaskDriver;
import dev.berth.agent.node.NodeFacts;
import dev.berth.agent.node.PortRange;
import dev.berth.link.NodeLease;
import java.util.concurrent.Executor;

/**
 * What all attempts share.
 *
 * @param linkThread runs work on the thread that owns them
 * @param background runs work that may block, each piece on a thread of its own
 */
public record AttemptContext(
    NodeFacts node,
    DataDirectory data,
    PortRange ports,
    TaskEnvironment environment,
    TaskDriver driver,
    NodeFitness fitness,
    AttemptEndings endings,
    NodeLease lease,
    Executor linkThread,
    Executor background) {}
