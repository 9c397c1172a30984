# Run `./mvnw -Dquick -DskipTests package` first.
ARG FLINK_IMAGE=flink:2.1-scala_2.12-java17
FROM ${FLINK_IMAGE}

# Flink's own S3 plugin, for checkpoints and savepoints. The table's files go through Iceberg's client, in the jar.
RUN mkdir /opt/flink/plugins/s3-fs-hadoop \
    && ln -s /opt/flink/opt/flink-s3-fs-hadoop-*.jar /opt/flink/plugins/s3-fs-hadoop/ \
    && ls -L /opt/flink/plugins/s3-fs-hadoop/*.jar

COPY jobs/target/tidewater-jobs.jar /opt/flink/usrlib/tidewater-jobs.jar

# The user flink, as a number, so that Kubernetes can tell that it is not root.
USER 9999:9999
