package dev.berth.engine.search;

import dev.berth.engine.model.Job;
import dev.berth.engine.model.Shape;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that decides whether a gang's minimum fits, so that gangs of a kind can share a search. */
record GangKind(List<Role> roles, @Nullable String within) {
  record Role(Shape shape, Map<String, Integer> maxPer, int count) {}

  static GangKind of(Job job) {
    return new GangKind(
        job.gang.needs().entrySet().stream()
            .map(
                need ->
                    new Role(
                        need.getKey().shape(), need.getKey().task().getMaxPer(), need.getValue()))
            .toList(),
        job.gang.within());
  }

  boolean onlyRoomMatters() {
    return within == null && roles.stream().allMatch(role -> role.maxPer().isEmpty());
  }
}
