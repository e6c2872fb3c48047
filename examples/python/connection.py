"""What both examples need: flags, and Confluent's clients set up for Berth's topics."""

import argparse
from typing import Any

from confluent_kafka import Consumer, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

Record = dict[str, Any]

TIMEOUT_S = 30


def flags(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--kafka", required=True, metavar="HOST:PORT")
    parser.add_argument("--registry", required=True, metavar="URL")
    parser.add_argument("--prefix", default="berth")
    parser.add_argument("--pool", default="default")
    return parser


class Connection:
    """Writes commands to one input topic, and reads some output topics from their present end."""

    def __init__(
        self,
        args: argparse.Namespace,
        writes: str,
        reads: list[str],
        producer_settings: dict[str, str] | None = None,
    ) -> None:
        self._pool: str = args.pool
        self._topic = f"{args.prefix}.{writes}"
        registry = SchemaRegistryClient({"url": args.registry})
        # The scheduler has registered every schema. Fields left out of a record get their defaults.
        self._serialize = AvroSerializer(
            registry, conf={"auto.register.schemas": False, "use.latest.version": True}
        )
        self._deserialize = AvroDeserializer(registry)
        self._kafka = kafka = {"bootstrap.servers": args.kafka}
        self._producer = Producer(kafka | {"enable.idempotence": True} | (producer_settings or {}))
        self._consumer = Consumer(
            kafka
            | {
                # The client insists on a group, though assigned partitions never join it.
                "group.id": f"{args.prefix}.readers",
                "enable.auto.commit": False,
                "isolation.level": "read_committed",
            }
        )
        self._consumer.assign(
            [end for name in reads for end in self._ends(f"{args.prefix}.{name}")]
        )

    def _ends(self, topic: str) -> list[TopicPartition]:
        """Real offsets, because the client would look up "the end" only after we had sent."""
        metadata = self._consumer.list_topics(topic, TIMEOUT_S).topics[topic]
        if metadata.error:
            raise KafkaException(metadata.error)
        ends = [TopicPartition(topic, partition) for partition in metadata.partitions]
        for end in ends:
            _, end.offset = self._consumer.get_watermark_offsets(end, TIMEOUT_S)
        return ends

    def send(self, command: Record) -> None:
        context = SerializationContext(self._topic, MessageField.VALUE)
        value = self._serialize(command | {"pool": self._pool}, context)
        self._producer.produce(self._topic, key=self._pool, value=value)
        self._producer.poll(0)

    def join(self, group: str, topic: str) -> Consumer:
        """An ordinary consumer group, which goes on from where it last committed."""
        settings = {
            "group.id": group,
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "isolation.level": "read_committed",
        }
        consumer = Consumer(self._kafka | settings)
        consumer.subscribe([topic])
        return consumer

    def receive(
        self, timeout_s: float, consumer: Consumer | None = None
    ) -> tuple[str, Record | None] | None:
        """The next key and value, if one comes in time. A tombstone's value is None."""
        source = self._consumer if consumer is None else consumer
        message: Message | None = source.poll(timeout_s)
        if message is None:
            return None
        if message.error():
            raise KafkaException(message.error())
        context = SerializationContext(message.topic(), MessageField.VALUE, message.headers())
        return message.key().decode(), self._deserialize(message.value(), context)

    def close(self) -> None:
        self._producer.flush(TIMEOUT_S)
        self._consumer.close()
