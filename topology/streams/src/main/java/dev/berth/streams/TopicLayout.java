package dev.berth.streams;

import dev.berth.kafka.FoundTopic;
import dev.berth.kafka.TopicSurvey;

/**
 * The topics as they were when the topology started. It is started anew when they change.
 *
 * @param partitions how many each input topic has
 * @param stateId changes when the state's changelog is made again
 * @param stateIsGone whether that changelog is empty though decisions have been made
 * @param placementsMark changes whenever the placements topic may have lost records
 */
record TopicLayout(
    int partitions,
    long stateId,
    boolean stateIsGone,
    long placementsMark,
    int placementPartitions,
    int statusPartitions) {

  /** {@code droppedPlacements} counts the offsets that are gone from the start of that topic. */
  static TopicLayout of(TopicSurvey survey, boolean stateIsGone, long droppedPlacements) {
    FoundTopic placements = survey.get(survey.topics().placements().name());
    return new TopicLayout(
        survey.partitions().orElseThrow(),
        survey.get(survey.topics().stateChangelog()).id().getLeastSignificantBits(),
        stateIsGone,
        placements.id().getLeastSignificantBits() + placements.partitions() + droppedPlacements,
        placements.partitions(),
        survey.get(survey.topics().status().name()).partitions());
  }
}
