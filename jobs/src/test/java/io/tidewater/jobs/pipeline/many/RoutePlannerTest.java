package io.tidewater.jobs.pipeline.many;

import static io.tidewater.jobs.pipeline.many.TableSetTexts.ingest;
import static io.tidewater.jobs.pipeline.many.TableSetTexts.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.many.TableRefusal.Cause;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RoutePlannerTest {
  @Test
  void anEntryOverridesTheDefaultAndEqualCapturesShareATable() {
    TableSet set =
        read(
            ingest(
                "topic-pattern: 's\\d\\.(.+)'",
                "table: {name: 'n.{1}'}",
                "tables:",
                "- {topics: [s1.big], table: {name: own.big}}"));

    RoutePlan plan =
        set.routesIn(Set.of("s2.a", "s1.a", "s1.big", "s1.Page-View.v2", "xs1.a"), List.of());

    assertThat(plan.routes())
        .containsExactly(
            new TableRoute("own.big", 0, List.of("s1.big"), null),
            new TableRoute("n.a", 1, List.of("s1.a", "s2.a"), null),
            new TableRoute("n.page_view_v2", 1, List.of("s1.Page-View.v2"), null));
    assertThat(plan.refusals()).isEmpty();
  }

  @Test
  void noPatternMatchesSideTopicsOrInternalOnes() {
    TableSet set = read(ingest("topic-pattern: '.*'", "table: {name: n.all}"));
    Set<String> topics =
        Set.of(
            "a",
            "p.dead",
            "p.repair",
            "__consumer_offsets",
            "__debezium-heartbeat.shop",
            "_schemas");

    assertThat(topics).filteredOn(set::reads).containsExactly("a");
    assertThat(set.routesIn(topics, List.of()).routes())
        .containsExactly(new TableRoute("n.all", 0, List.of("a"), null));
    assertThat(set.fileOf(set.fixedRoutes().get(0)).pipeline().source().topics()).isEmpty();
  }

  @Test
  void tablesThatExistKeepTheirPlace() {
    TableSet set =
        read(ingest("topic-pattern: '.*'", "table: {name: 'n.{topic}'}", "max-tables: 2"));
    Set<String> topics = Set.of("A", "a", "b", "b_tombstones", "z");
    var capital = new TableRoute("n.a", 0, List.of("A"), null);
    var last = new TableRoute("n.z", 0, List.of("z"), null);

    assertThat(set.routesIn(topics, List.of()).routes())
        .flatMap(TableRoute::topics)
        .containsExactly("a", "b");
    RoutePlan plan = set.routesIn(topics, List.of(capital, last));
    assertThat(plan.routes()).containsExactlyInAnyOrder(capital, last);
    assertThat(plan.refusals())
        .extracting(refusal -> refusal.topics().get(0), TableRefusal::cause)
        .containsExactly(
            tuple("a", Cause.COLLISION),
            tuple("b", Cause.FULL),
            tuple("b_tombstones", Cause.UNNAMEABLE));
    assertThat(set.routesIn(Set.of("a"), List.of(capital)).routes())
        .as("after its topic was deleted")
        .isEmpty();
  }

  @Test
  void aTextGetsATableOfItsOwnOrNone() {
    TableSet set =
        read(
            ingest(
                "topic-pattern: '(.)\\d'",
                "max-tables: 3",
                "tables:",
                "- {when: {field: v, equals: 1}, job: history, history: {key: id}, table: {name: 'n.{1}_{field:meta.type}'}}",
                "- {table: {name: n.a_fixed}}"));
    List<TableScout> scouts = set.routesIn(Set.of("a1", "a2", "b1"), List.of()).scouts();
    TableScout scout = scouts.get(0);

    assertThat(scouts).extracting(TableScout::name).doesNotHaveDuplicates().hasSize(2);
    TableRoute route = (TableRoute) set.routeFor(scout, "page-view", List.of());
    assertThat(route)
        .isEqualTo(new TableRoute("n.a_page_view", 0, List.of("a1", "a2"), "page-view"));
    Target target = set.fileOf(route).pipeline().target();
    assertThat(target.matches())
        .containsExactly(
            new Target.Match(List.of("v"), "1", false),
            new Target.Match(List.of("meta", "type"), "page-view", true));
    assertThat(target.rowsTable().name()).isEqualTo("n.a_page_view_changes");
    assertThat(set.fileOf(scout).pipeline().target().matches()).isEqualTo(scout.when()).hasSize(1);

    List<TableRoute> existing = List.of(route);
    assertThat(set.routeFor(scout, "page-view", existing)).isEqualTo(route);
    assertThat(set.routesIn(Set.of("a1", "a2"), existing).routes()).contains(route);
    assertThat(List.of("page_view", "Page-View", "page.view", "page-view-changes", "fixed"))
        .allSatisfy(text -> assertRefused(set.routeFor(scout, text, existing), Cause.COLLISION));
    assertThat(List.of("", "../x", "a/b", "a b", "$1", "é", "x\n", "x".repeat(129), "x_erasures"))
        .allSatisfy(text -> assertRefused(set.routeFor(scout, text, existing), Cause.UNNAMEABLE));
    TableRoute third = (TableRoute) set.routeFor(scouts.get(1), "page-view", existing);
    assertRefused(set.routeFor(scout, "more", List.of(route, third)), Cause.FULL);
  }

  @Test
  void aCostlyPatternRefusesTheTopic() {
    TableSet set = read(ingest("topic-pattern: '(.*a){20}b'", "table: {name: n.a}"));
    String topic = "a".repeat(200);

    assertThat(set.reads(topic)).isFalse();
    assertThat(set.routesIn(Set.of(topic), List.of()).refusals())
        .singleElement()
        .extracting(TableRefusal::reason)
        .asString()
        .contains("steps");
  }

  @Test
  void givesAThousandTablesByDefault() {
    TableSet set = read(ingest("topic-pattern: '.*'", "table: {name: 'n.{topic}'}"));

    RoutePlan plan =
        set.routesIn(
            IntStream.rangeClosed(0, 1000).mapToObj(i -> "t" + i).collect(Collectors.toSet()),
            List.of());

    assertThat(plan.routes())
        .hasSize(1000)
        .allMatch(
            route -> set.fileOf(route).pipeline().target().table().name().equals(route.table()));
    assertThat(plan.refusals()).extracting(TableRefusal::cause).containsExactly(Cause.FULL);
  }

  private static void assertRefused(Placement placement, Cause cause) {
    assertThat(placement)
        .isInstanceOfSatisfying(
            TableRefusal.class, refusal -> assertThat(refusal.cause()).isEqualTo(cause));
  }
}
