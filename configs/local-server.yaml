# Chat parsing and generation through a server on this machine; see docs/parsers-and-models.md.
results_dir: results/local-server

reference: Recipes
corpora:
  - {name: Recipes, paths: examples/recipes.conllu}
  - name: Recipes-SmolLM2
    kind: reparsed
    of: Recipes
    parser: &server
      kind: openai
      model: smol
      base_url: http://127.0.0.1:18091/v1
      concurrency: 4
      parameters: {max_tokens: 100}
  - {name: SmolLM2, kind: generated, generator: *server, sentences: 20}
models:
  - {name: common, train_on: [Recipes]}
