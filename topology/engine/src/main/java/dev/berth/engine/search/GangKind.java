package dev.berth.engine.search;

import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Shape;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that decides whether a gang's minimum fits, so that gangs of a kind can share a search. */
record GangKind(List<Role> roles, @Nullable String within) {
  record Role(Shape shape, Map<String, Integer> maxPer, int count) {}

  static GangKind of(Gang gang) {
    return new GangKind(
        gang.needs().entrySet().stream()
            .map(
                need ->
                    new Role(
                        need.getKey().shape(), need.getKey().task().getMaxPer(), need.getValue()))
            .toList(),
        gang.within());
  }

  boolean onlyRoomMatters() {
    return within == null && roles.stream().allMatch(role -> role.maxPer().isEmpty());
  }
}
