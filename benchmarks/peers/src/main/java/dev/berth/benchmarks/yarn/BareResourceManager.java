package dev.berth.benchmarks.yarn;

import dev.berth.benchmarks.core.Miscount;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.metrics.NoOpSystemMetricPublisher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.placement.PlacementManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.MemoryPlacementConstraintManager;
import org.apache.hadoop.yarn.util.Records;

/** The least of a ResourceManager that its scheduler can run in. Events go nowhere. */
final class BareResourceManager extends RMContextImpl {
  private final EventHandler<Event<?>> refusals =
      event -> Miscount.check(event.getType() != RMAppEventType.APP_REJECTED, "YARN refused a job");
  private final Dispatcher dispatcher =
      answering(Dispatcher.class, Map.of("getEventHandler", refusals));

  BareResourceManager(YarnConfiguration settings) {
    RMNodeLabelsManager labels = new RMNodeLabelsManager();
    labels.init(settings);
    setYarnConfiguration(settings);
    setConfigurationProvider(new LocalConfigurationProvider());
    setNodeLabelManager(labels);
    setRMApplicationHistoryWriter(new RMApplicationHistoryWriter());
    setSystemMetricsPublisher(new NoOpSystemMetricPublisher());
    setAllocationTagsManager(new AllocationTagsManager(this));
    setPlacementConstraintManager(new MemoryPlacementConstraintManager());
    setQueuePlacementManager(new PlacementManager());
  }

  @Override
  public Dispatcher getDispatcher() {
    return dispatcher;
  }

  /** Adds an application whose master runs elsewhere, and so needs no container. */
  void addApplication(ApplicationAttemptId id) {
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setUnmanagedAM(true);
    RMAppAttempt attempt =
        answering(
            RMAppAttempt.class,
            Map.of(
                "getAppAttemptId", id,
                "getSubmissionContext", submission,
                "getRMAppAttemptMetrics", new RMAppAttemptMetrics(id, this)));
    RMApp application =
        answering(
            RMApp.class,
            Map.of(
                "getApplicationId",
                id.getApplicationId(),
                "getCurrentAppAttempt",
                attempt,
                "getApplicationSchedulingEnvs",
                new HashMap<String, String>()));
    getRMApps().put(id.getApplicationId(), application);
  }

  /** An object whose named methods give these answers, and whose others give null. */
  private static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }
}
