# A scale test, with no linguistic meaning: Table 2 at the paper's full size, from the treebanks
# of configs/small.yaml. Where those are too small, context-free samples of the size that the
# paper prints stand in. K, S, I and the number of random trees are the defaults: the paper's.
results_dir: results/scale

reference: English-EWT
lengths_from: &languages [
  English-EWT, Synthetic-Arabic, Synthetic-Catalan, Synthetic-Czech, Synthetic-Dutch,
  Synthetic-Estonian, Synthetic-Finnish, Synthetic-French, Synthetic-German, Synthetic-Hindi,
  Icelandic-IcePaHC, Synthetic-Japanese, Synthetic-Korean, Synthetic-Latvian,
  Synthetic-Norwegian, Synthetic-Persian, Synthetic-Polish, Synthetic-Romanian,
  Synthetic-Russian, Synthetic-Spanish, Synthetic-Turkish,
]
models:
  - {name: common, train_on: *languages}

corpora:
  - {name: English-EWT, release: "2.15"}
  - &sample {name: Synthetic-Arabic, kind: context_free, block: synthetic, of: Arabic-PUD, trees: 19738}
  - {<<: *sample, name: Synthetic-Catalan, of: Catalan-AnCora, trees: 16678}
  - {<<: *sample, name: Synthetic-Czech, of: Czech-CAC, trees: 87913}
  - {<<: *sample, name: Synthetic-Dutch, of: Dutch-LassySmall, trees: 17120}
  - {<<: *sample, name: Synthetic-Estonian, of: Estonian-EDT, trees: 30972}
  - {<<: *sample, name: Synthetic-Finnish, of: Finnish-FTB, trees: 18723}
  - {<<: *sample, name: Synthetic-French, of: French-GSD, trees: 18535}
  - {<<: *sample, name: Synthetic-German, of: German-GSD, trees: 189928}
  - {<<: *sample, name: Synthetic-Hindi, of: Hindi-PUD, trees: 16647}
  - {name: Icelandic-IcePaHC, release: "2.15"}
  - {<<: *sample, name: Synthetic-Japanese, of: Japanese-GSD, trees: 57109}
  - {<<: *sample, name: Synthetic-Korean, of: Korean-Kaist, trees: 27363}
  - {<<: *sample, name: Synthetic-Latvian, of: Latvian-LVTB, trees: 15984}
  - {<<: *sample, name: Synthetic-Norwegian, of: Norwegian-Bokmaal, trees: 20044}
  - {<<: *sample, name: Synthetic-Persian, of: Persian-PerDT, trees: 29107}
  - {<<: *sample, name: Synthetic-Polish, of: Polish-PDB, trees: 22152}
  - {<<: *sample, name: Synthetic-Romanian, of: Romanian-Nonstandard, trees: 26225}
  - {<<: *sample, name: Synthetic-Russian, of: Russian-GSD, trees: 87336}
  - {<<: *sample, name: Synthetic-Spanish, of: Spanish-AnCora, trees: 17662}
  - {<<: *sample, name: Synthetic-Turkish, of: Turkish-Kenet, trees: 18687}

  - {name: Rand-Star, kind: random, shape: star}
  - {name: Rand-Balanced, kind: random, shape: balanced}
  - {name: Rand-Uniform, kind: random, shape: uniform}
  - {name: Rand-Linear, kind: random, shape: markov, window: 2}
  - {name: Rand-Markov3, kind: random, shape: markov, window: 3}
  - {name: Rand-Markov5, kind: random, shape: markov, window: 5}
  - {name: Rand-Markov10, kind: random, shape: markov, window: 10}
  - {name: Rand-English-EWT-CF, kind: context_free, of: English-EWT}

  # The sources of the grammars.
  - {name: Arabic-PUD, release: "2.15", in_table2: false}
  - {name: Catalan-AnCora, release: "2.8", splits: [dev, test], in_table2: false}
  - {name: Czech-CAC, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Dutch-LassySmall, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Estonian-EDT, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Finnish-FTB, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: French-GSD, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: German-GSD, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Hindi-PUD, release: "2.15", in_table2: false}
  - {name: Japanese-GSD, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Korean-Kaist, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Latvian-LVTB, release: "2.15", splits: [dev], in_table2: false}
  - {name: Norwegian-Bokmaal, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Persian-PerDT, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Polish-PDB, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Romanian-Nonstandard, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Russian-GSD, release: "2.15", splits: [dev, test], in_table2: false}
  - {name: Spanish-AnCora, release: "2.8", splits: [dev, test], in_table2: false}
  - {name: Turkish-Kenet, release: "2.15", splits: [dev, test], in_table2: false}
