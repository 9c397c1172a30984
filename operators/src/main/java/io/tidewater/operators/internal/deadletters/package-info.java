/** Reports dead letters without the data of their records. Not public API. */
@NullMarked
package io.tidewater.operators.internal.deadletters;

import org.jspecify.annotations.NullMarked;
