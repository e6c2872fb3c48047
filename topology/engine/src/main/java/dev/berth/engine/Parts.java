package dev.berth.engine;

import dev.berth.avro.state.EarlyCommand;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import dev.berth.engine.jobs.Lifecycle;
import dev.berth.engine.jobs.Line;
import dev.berth.engine.jobs.Submissions;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Pool;
import dev.berth.engine.nodes.Leases;
import dev.berth.engine.nodes.Nodes;
import dev.berth.engine.queues.Order;
import dev.berth.engine.queues.QueueTree;
import dev.berth.engine.search.Satisfiability;
import dev.berth.engine.search.Search;
import dev.berth.engine.status.Explainer;
import dev.berth.engine.status.Reasons;
import dev.berth.engine.storage.Loader;
import dev.berth.engine.updates.Replacements;
import dev.berth.engine.updates.Updater;
import dev.berth.engine.updates.WorkLists;
import java.util.List;

/** One pool's model and the parts that act on it, wired together. */
final class Parts {
  final Pool pool;
  final Journal journal;
  final Order order;
  final QueueTree queues;
  final Search search;
  final Satisfiability satisfiability;
  final Tasks tasks;
  final Line line;
  final Lifecycle lifecycle;
  final Submissions submissions;
  final Leases leases;
  final Nodes nodes;
  final Replacements replacements;
  final WorkLists workLists;
  final Updater updater;
  final Reasons reasons;
  final Explainer explainer;

  Parts(String name, Outputs outputs) {
    pool = new Pool(name);
    journal = new Journal(pool, outputs);
    order = new Order(pool);
    queues = new QueueTree(pool, journal);
    search = new Search(pool);
    satisfiability = new Satisfiability(pool);
    tasks = new Tasks(pool, journal, order);
    line = new Line(pool, order, queues, satisfiability);
    lifecycle = new Lifecycle(pool, journal, tasks, line, queues);
    submissions = new Submissions(pool, journal, queues, satisfiability, lifecycle);
    leases = new Leases(pool);
    nodes = new Nodes(pool, journal, tasks, leases);
    replacements = new Replacements(pool, search, tasks);
    workLists = new WorkLists(pool, journal, lifecycle, replacements);
    updater = new Updater(pool, workLists, lifecycle, replacements);
    reasons = new Reasons(pool, order, search, satisfiability);
    explainer = new Explainer(pool, order, reasons);
  }

  /** Returns the commands that were waiting for their jobs. */
  List<EarlyCommand> load(Store state) {
    return new Loader(pool, queues, nodes, line, lifecycle).load(state);
  }
}
