//! Vue, Svelte and Astro files.

use codeweft_facts::Language::{Astro, Svelte, Vue};
use expect_test::expect;

use super::check;

#[test]
fn vue_with_script_setup() {
    let text = r#"
<template>
  <date-picker v-for="(day, i) in days" :key="day.id" @pick="refresh" v-focus>
    <template #cell="{ row }">{{ format(row, i) }}</template>
  </date-picker>
  <!-- <Gone /> -->
  <Ui.Button @click="count++; save($event)" :title />{{ day }}
</template>

<script setup lang="ts">
import DatePicker from "./DatePicker.vue";
const days = load<Day>();
function refresh(): void {}
</script>
<style>a { color: red }</style>
<docs><Example /></docs>
"#;
    check(
        Vue,
        text,
        &expect![[r#"
        function default() 1-15 anonymous
          constant days = load<Day>() 11-11 private
          function refresh() -> null 12-12 private
        scope file
          DatePicker -> module(./DatePicker.vue).default
        scope exports
          default is default
        scope block
          day = element(days)
          i = ?
        scope block
          row = ?.row
        scope block
          $event
        2 call DatePicker()
        2 read days
        2 read day.id
        2 read refresh
        2 read vFocus
        3 read ?.row
        3 call format(row, i)
        6 read Ui
        6 call Ui.Button()
        6 write count
        6 call save($event)
        6 read title
        6 read day
        10 import module(./DatePicker.vue).default
        10 import module(./DatePicker.vue)
        11 call load<Day>()
        11 type Day
    "#]],
    );
}

#[test]
fn vue_with_options() {
    let text = r#"
<template><my-row @click="reading">{{ total }}</my-row></template>
<script>
export default defineComponent({
  name: "Dial",
  components: { MyRow: Row },
  mixins: [shared],
  props: ["unit"],
  data() { return { angle: 0 }; },
  computed: { total() { return this.reading(); } },
  methods: { reading() { return convert(this.angle); } },
  watch: { angle() {} },
});
</script>
"#;
    check(
        Vue,
        text,
        &expect![[r#"
        class Dial inherits shared 1-13
          field unit 7-7
          method data(this) => object7 8-8
          property total(this) => this.reading() 9-9
          method reading(this) => convert(this.angle) 10-10
          method angle(this) 11-11
        scope exports
          default is Dial
        scope block
          MyRow -> Row
          * -> object7
        scope Dial
          * -> object7
        scope object
          angle = 0
        1 call MyRow()
        1 read reading
        1 read total
        3 read defineComponent
        5 read Row
        6 read shared
        9 call this.reading()
        10 call convert(this.angle)
        10 read this.angle
    "#]],
    );
}

#[test]
fn svelte() {
    let text = r#"
<script lang="ts">
  import { user } from "./stores";
  let items: Item[] = [];
  $: total = sum(items);
</script>

{#each items as { id }, i (id)}
  {@const label = describe(id)}
  <Row {label} class="a {wide ? 'b' : '}'}" on:pick={() => pick(i)} use:tooltip />
{:else}
  {id} {$user.name}
{/each}
{#if total > 1}<br>{:else if ready()}{@html page}{/if}
{#await fetchAll() then all}{all.first()}{/await}
{#snippet cell(value: Cell)}{value.show()}{/snippet}
"#;
    check(
        Svelte,
        text,
        &expect![[r#"
        function default() 1-15 anonymous branches=1 loops=0
          variable items: Item[] = [] 3-3 private
        scope file
          user -> module(./stores).user
          total
          total := sum(items)
        scope exports
          default is default
        scope block
          cell
        scope block
          id = element(items).id
          i = ?
          label = describe(id)
        scope block
          all = await(fetchAll())
        scope block
          value = (? as Cell)
        2 import module(./stores).user
        2 import module(./stores)
        3 type Item
        4 call sum(items)
        4 read items
        7 read items
        7 read element(items).id
        8 call describe(id)
        9 call Row()
        9 read wide
        9 call pick(i)
        9 read tooltip
        11 read id
        11 read user
        11 read ?.name
        13 call ready()
        13 read page
        14 call fetchAll()
        14 call all.first()
        15 type Cell
        15 call value.show()
    "#]],
    );
}

#[test]
fn astro() {
    let text = r#"
---
import Card from "./Card.astro";
const posts = await loadPosts();
---
<Layout title={titleOf(posts)} {...rest}>
  {posts.map((post) => <Card post={post}>it's new</Card>)}
  {open && <Left /><Right />}
</Layout>
<script>const posts = hydrate();</script>
"#;
    check(
        Astro,
        text,
        &expect![[r#"
        function default() 1-9 anonymous
          constant posts = await(loadPosts()) 3-3 private
        scope file
          Card -> module(./Card.astro).default
        scope exports
          default is default
        scope object
          post = post
        scope block
          posts = hydrate()
        2 import module(./Card.astro).default
        2 import module(./Card.astro)
        3 call loadPosts()
        5 call Layout()
        5 call titleOf(posts)
        5 read posts
        5 read rest
        6 read posts
        6 call posts.map(fn(post) => ?)
        6 call Card(object5)
        7 call Left()
        7 call Right()
        9 call hydrate()
    "#]],
    );
}
