# The models inside the package. `snakemake shipped_models` trains them; see docs/models.md.
# These are the treebanks of configs/small.yaml, less the non-commercial Estonian-EDT and Polish-PDB.
results_dir: results/shipped

S: 400
holdout: 500

reference: English-EWT
models:
  - name: common
    K: 2000
    train_on: &languages [
      English-EWT, Arabic-PUD, Catalan-AnCora, Czech-CAC, Dutch-LassySmall, Finnish-FTB,
      French-GSD, German-GSD, Hindi-PUD, Icelandic-IcePaHC, Japanese-GSD, Korean-Kaist,
      Latvian-LVTB, Norwegian-Bokmaal, Persian-PerDT, Romanian-Nonstandard, Russian-GSD,
      Spanish-AnCora, Turkish-Kenet,
    ]
  - name: ted
    objective: ted
    K: 10000
    train_on: *languages
    training: {epochs: 12, learning_rate: 3.0e-3, weight_decay: 0.01}

corpora:
  - {name: English-EWT, release: "2.15"}
  - {name: Arabic-PUD, release: "2.15"}
  - {name: Catalan-AnCora, release: "2.8", splits: [dev, test]}
  - {name: Czech-CAC, release: "2.15", splits: [dev, test]}
  - {name: Dutch-LassySmall, release: "2.15", splits: [dev, test]}
  - {name: Finnish-FTB, release: "2.15", splits: [dev, test]}
  - {name: French-GSD, release: "2.15", splits: [dev, test]}
  - {name: German-GSD, release: "2.15", splits: [dev, test]}
  - {name: Hindi-PUD, release: "2.15"}
  - {name: Icelandic-IcePaHC, release: "2.15"}
  - {name: Japanese-GSD, release: "2.15", splits: [dev, test]}
  - {name: Korean-Kaist, release: "2.15", splits: [dev, test]}
  - {name: Latvian-LVTB, release: "2.15", splits: [dev]}
  - {name: Norwegian-Bokmaal, release: "2.15", splits: [dev, test]}
  - {name: Persian-PerDT, release: "2.15", splits: [dev, test]}
  - {name: Romanian-Nonstandard, release: "2.15", splits: [dev, test]}
  - {name: Russian-GSD, release: "2.15", splits: [dev, test]}
  - {name: Spanish-AnCora, release: "2.8", splits: [dev, test]}
  - {name: Turkish-Kenet, release: "2.15", splits: [dev, test]}
