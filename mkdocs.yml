site_name: Railwright
site_description: Design the network of an AI cluster and predict real workloads on it.
site_dir: build/site
use_directory_urls: false # so that the site also opens from a folder, without a server
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
hooks: [docs/site/hooks.py]
exclude_docs: |
  site/hooks.py
  __pycache__/
not_in_nav: /repository/

theme:
  name: material
  font: false # no request leaves the site
  features: [content.code.copy, navigation.tabs, navigation.sections, navigation.footer, search.highlight]
  palette:
    # Without the first entry, the site would keep the scheme of a reader's first visit for good.
    - media: "(prefers-color-scheme)"
      toggle: {icon: material/brightness-auto, name: Switch to light}
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      toggle: {icon: material/brightness-7, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      toggle: {icon: material/brightness-4, name: Follow the system}
extra_css: [site/manual.css]

markdown_extensions:
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 3

nav:
  - Home: index.md
  - Tutorial:
      - install.md
      - tutorial.md
  - How-to guides:
      - For architects:
          - how-to/choose-a-network.md
          - how-to/prepare-an-order.md
          - app.md
      - For ML engineers:
          - how-to/predict-a-training-job.md
          - how-to/size-an-inference-service.md
      - For researchers:
          - how-to/study-congestion.md
          - how-to/study-a-failure.md
          - repository/examples/studies/README.md
      - For operators:
          - how-to/bring-up-a-cluster.md
          - how-to/review-a-change.md
          - how-to/diagnose-a-job.md
          - how-to/find-failing-links.md
  - Explanations:
      - The network:
          - models/fabric.md
          - models/transports.md
          - models/other-transports.md
          - models/failures.md
          - gallery.md
      - The engines:
          - models/default-engine.md
          - models/flow-engine.md
          - models/packet-engine.md
      - Workloads:
          - models/collectives.md
          - models/training.md
          - models/models.md
          - models/experts.md
          - models/whole-run.md
          - models/reinforcement-learning.md
          - models/diloco.md
          - models/inference.md
          - models/kv-tiers.md
          - models/storage.md
          - models/flows.md
          - models/traces.md
          - models/many-jobs.md
      - How far to trust it:
          - uncertainty.md
          - ranking.md
          - validation.md
          - Measured cases:
              - validation/collectives.md
              - validation/congestion.md
              - validation/dispatch.md
              - validation/training.md
              - validation/serving.md
              - validation/packets.md
              - validation/faults.md
          - performance.md
  - Reference:
      - Input and output:
          - design-file.md
          - catalog.md
          - results.md
          - limits.md
          - python.md
          - glossary.md
      - Designing:
          - planning.md
          - calibrate.md
          - studies.md
          - search.md
      - Building:
          - export.md
          - provisioning.md
          - import.md
      - Auditing:
          - audit.md
          - reachability.md
          - hosts.md
          - Switch systems:
              - systems/sonic.md
              - systems/cumulus.md
              - systems/eos.md
              - systems/nxos.md
              - systems/junos.md
              - systems/frr.md
      - Diagnosing:
          - diagnose.md
          - job-logs.md
          - hangs.md
          - slow-steps.md
          - telemetry.md
          - link-health.md
          - watch.md
      - Extending:
          - plugins.md
          - architecture.md
          - repository/CONTRIBUTING.md
          - repository/CHANGELOG.md
