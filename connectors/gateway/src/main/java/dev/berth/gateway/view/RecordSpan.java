package dev.berth.gateway.view;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Consecutive committed records of a partition, and the offset to read after them. */
record RecordSpan(List<ConsumerRecord<String, byte[]>> records, long next) {}
