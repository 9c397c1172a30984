package io.tidewater.jobs.expressions;

import java.net.MalformedURLException;
import java.net.URL;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.DateTimeException;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.runtime.functions.SqlFunctionUtils;
import org.apache.flink.table.utils.DateTimeUtils;
import org.apache.flink.table.utils.ThreadLocalCache;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for those of Flink's functions that log a record's text when they cannot use it, since
 * a cluster's logging is not ours to configure. Only generated code calls it.
 */
public final class QuietFunctions {
  private static final String USUAL_FORMAT = "yyyy-MM-dd HH:mm:ss";
  private static final ThreadLocalCache<String, Pattern> PATTERNS =
      ThreadLocalCache.of(Pattern::compile);
  private static final ThreadLocalCache<String, SimpleDateFormat> FORMATS =
      ThreadLocalCache.of(SimpleDateFormat::new);

  private QuietFunctions() {}

  public static @Nullable String parseUrl(String url, String part) {
    return isUrl(url) ? SqlFunctionUtils.parseUrl(url, part) : null;
  }

  public static @Nullable String parseUrl(String url, String part, String key) {
    return isUrl(url) ? SqlFunctionUtils.parseUrl(url, part, key) : null;
  }

  public static Boolean regExp(String text, String pattern) {
    return !pattern.isEmpty() && PATTERNS.get(pattern).matcher(text).find();
  }

  public static @Nullable String regexpExtract(@Nullable String text, @Nullable String pattern) {
    return regexpExtract(text, pattern, 0);
  }

  public static @Nullable String regexpExtract(
      @Nullable String text, @Nullable String pattern, long group) {
    if (text == null || pattern == null) {
      return null;
    }
    Matcher matcher = PATTERNS.get(pattern).matcher(text);
    return matcher.find() ? matcher.group(Math.toIntExact(group)) : null;
  }

  public static String regexpReplace(String text, String pattern, String replacement) {
    return PATTERNS.get(pattern).matcher(text).replaceAll(Matcher.quoteReplacement(replacement));
  }

  public static @Nullable String formatTimestampString(String time, String format) {
    return isTime(time, USUAL_FORMAT) ? DateTimeUtils.formatTimestampString(time, format) : null;
  }

  public static @Nullable String formatTimestampString(String time, String format, TimeZone zone) {
    return formatTimestampString(time, USUAL_FORMAT, format, zone);
  }

  public static @Nullable String formatTimestampString(
      String time, String from, String to, TimeZone zone) {
    return isTime(time, from) ? DateTimeUtils.formatTimestampString(time, from, to, zone) : null;
  }

  public static @Nullable Integer parseDate(String date) {
    return DateTimeUtils.parseDate(date);
  }

  /** Flink makes up a date for a text that it cannot read. */
  public static int parseDate(String date, String format) {
    requireTime(date, format);
    return DateTimeUtils.parseDate(date, format);
  }

  public static long unixTimestamp(long millis) {
    return DateTimeUtils.unixTimestamp(millis);
  }

  public static long unixTimestamp(String time, TimeZone zone) {
    return unixTimestamp(time, USUAL_FORMAT, zone);
  }

  /** Flink gives the lowest number for a text that it cannot read. */
  public static long unixTimestamp(String time, String format, TimeZone zone) {
    requireTime(time, format);
    return DateTimeUtils.unixTimestamp(time, format, zone);
  }

  private static boolean isUrl(String text) {
    try {
      var unused = new URL(text);
      return true;
    } catch (MalformedURLException | IllegalArgumentException e) {
      return false;
    }
  }

  private static boolean isTime(String text, String format) {
    return FORMATS.get(format).parse(text, new ParsePosition(0)) != null;
  }

  private static void requireTime(String text, String format) {
    if (!isTime(text, format)) {
      throw new DateTimeException("not a time");
    }
  }
}
