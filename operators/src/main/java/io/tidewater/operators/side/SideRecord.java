package io.tidewater.operators.side;

import io.tidewater.operators.decode.KafkaRecord;

/** A source record on its way to a side topic, with the reason why. */
public record SideRecord(KafkaRecord source, String reason) {}
