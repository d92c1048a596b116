# A study that needs no network, and takes a few minutes. Its corpora are synthetic: they are
# sampled from part-of-speech grammars of six treebanks, and say nothing about real languages.
results_dir: results/demo

K: 500
S: 200
I: 5
H: 64
holdout: 500
random_trees: 3000
tree_sample_size: 100
ted_words: 10
timed_pairs: 100
training: {epochs: 4, learning_rate: 2.0e-3}
sweeps:
  K: [100, 250, 500]
  S: [50, 100, 200]
  H: [32, 64]
  alpha: [0, 0.8]

reference: Synthetic-English
lengths_from: &languages [
  Synthetic-English, Synthetic-Arabic, Synthetic-Hindi, Synthetic-Japanese, Synthetic-Korean,
  Synthetic-Turkish,
]
varieties: [Synthetic-English, Synthetic-English-2]

corpora:
  - {name: Synthetic-English, kind: synthetic, grammar: English}
  - {name: Synthetic-Arabic, kind: synthetic, grammar: Arabic}
  - {name: Synthetic-Hindi, kind: synthetic, grammar: Hindi}
  - {name: Synthetic-Japanese, kind: synthetic, grammar: Japanese}
  - {name: Synthetic-Korean, kind: synthetic, grammar: Korean}
  - {name: Synthetic-Turkish, kind: synthetic, grammar: Turkish}
  # A second sample of one grammar, so its excess should be about 0.
  - {name: Synthetic-English-2, kind: synthetic, grammar: English, in_table2: false}
  - {name: Rand-Star, kind: random, shape: star}
  - {name: Rand-Uniform, kind: random, shape: uniform}
  - {name: Rand-Markov3, kind: random, shape: markov, window: 3}
  - {name: Rand-Synthetic-English-CF, kind: context_free, of: Synthetic-English}

models:
  - {name: common, train_on: *languages}
  - {name: halves, train_on: [Synthetic-English], halves: true}
  - {name: far, train_on: [Synthetic-English, Synthetic-Japanese, Synthetic-Korean]}
  - name: random
    train_on: [*languages, Rand-Synthetic-English-CF, Rand-Star, Rand-Uniform, Rand-Markov3]
  - {name: context_free, train_on: [Synthetic-English, Rand-Synthetic-English-CF]}
