/**
 * Reads how to reach brokers, catalogs and registries, and keeps secrets out of the wrong places.
 */
@NullMarked
package io.tidewater.jobs.pipeline.yaml.connections;

import org.jspecify.annotations.NullMarked;
