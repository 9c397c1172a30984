apiVersion: v2
name: tidewater
description: Streams Kafka topics into an Iceberg table, on the Flink Kubernetes Operator 1.15 or later
type: application
version: 0.2.0
appVersion: 0.2.0
keywords: [flink, kafka, iceberg]
