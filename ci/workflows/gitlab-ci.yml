# Included by .gitlab-ci.yml. Baselines and history live on the branch bench-data, and the reference
# builds in the cache. Only the default branch writes them, with the protected variable
# BENCH_PUSH_TOKEN. With BENCH_COMMENT_TOKEN (scope api), merge requests get a comment.

.bench:
  image: @image@
  stage: test
  timeout: @minutes@ minutes
  needs: []
  inherit:
    default: [tags]
  variables:
    BENCH_CACHE: $CI_PROJECT_DIR/.bench/cache
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
    GIT_SUBMODULE_FORCE_HTTPS: "true"
  before_script:
    - |
      if ! { command -v curl && @has_compiler@git lfs version && python3 -c 'import ensurepip'; } >/dev/null 2>&1; then
        apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates curl git git-lfs python3-venv@compiler@
      fi
  cache:
    - &bench-tools
      key:
        prefix: bench-tools-@cpu@
        files: [.bench/run, .bench/requirements.txt]
      when: always
      paths: [.bench/cache/]
  artifacts:
    when: always
    paths: [bench-report/]
    reports:
      junit: bench-report/junit.xml

.bench-night:
  extends: .bench
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
    # So that a new case or a waiver need not wait for the night.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      changes: [@suite_in_yaml@]

bench-measure:
  extends: .bench-night
  parallel: @shards@
  cache:
    - *bench-tools
    - key: bench-builds-@cpu@
      policy: pull
      paths: [.bench/store/builds/]
    - key: bench-checkouts-@cpu@-$CI_NODE_INDEX
      when: always
      paths: [.bench/checkouts/]
  script:
    # A program's reference is a checkout outside the project, and GitLab caches only what is inside.
    - kept=$HOME/.cache/bench-checkouts-$(id -u)
    - if [ -d .bench/checkouts ] && [ ! -e "$kept" ]; then mkdir -p "${kept%/*}" && mv .bench/checkouts "$kept"; fi
    - set -- --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --store .bench/store --data-branch bench-data
    - if [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then set -- "$@" --read-only; fi
    - bash .bench/run nightly --on-inconclusive fail "$@" || code=$?
    - if [ -d "$kept" ]; then rm -rf .bench/checkouts && cp -a "$kept" .bench/checkouts; fi
    - exit "${code:-0}"
  artifacts:
    expire_in: 7 days
    reports: null

bench-record:
  extends: .bench-night
  needs: [bench-measure]
  when: always
  resource_group: bench-store
  cache:
    - *bench-tools
    - key: bench-builds-@cpu@
      when: always
      paths: [.bench/store/builds/]
  script:
    - set -- --merge --store .bench/store --data-branch bench-data
    - if [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then set -- "$@" --read-only; fi
    # Without the token, the job's own is tried, which a project may allow to push.
    - |
      if [ -n "${BENCH_PUSH_TOKEN:-}" ]; then
        export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.pushurl
        export GIT_CONFIG_VALUE_0="${CI_SERVER_URL%%://*}://oauth2:$BENCH_PUSH_TOKEN@${CI_SERVER_URL#*://}/$CI_PROJECT_PATH.git"
      fi
    - bash .bench/run nightly --on-inconclusive fail "$@"

# Publishes the history if the variable BENCH_PAGES is true. The page replaces whatever site is there.
# Pages may be public although the project is private: check who can see it before you do.
bench-pages:
  image: @image@
  stage: test
  timeout: 30 minutes
  needs: [bench-record]
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: empty
  rules:
    - if: $BENCH_PAGES == "true" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")
      when: always
  script:
    - echo "The history goes to GitLab Pages, which may be public although the project is private."
    - mkdir public && cp bench-report/history.html public/index.html && cp bench-report/report.html public/
  pages: true
  artifacts:
    paths: [public]

# For a project whose pipelines are those of branches. It compares with the default branch.
bench-branch:
  extends: .bench
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  script:
    - git fetch --quiet origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - bash .bench/run pull-request --target "origin/$CI_DEFAULT_BRANCH" --on-inconclusive fail --on-new-suite warn ${BENCH_COMMENT_TOKEN:+--comment}

# For a project that has merge-request pipelines. GitLab starts no pipeline for a job in .post alone,
# so this one never hides the project's own jobs.
bench-merge-request:
  extends: .bench
  stage: .post
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # The first is set in merged-results pipelines and merge trains, where it is what the result was built on.
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - bash .bench/run pull-request --target "$target" --on-inconclusive fail --on-new-suite warn ${BENCH_COMMENT_TOKEN:+--comment}
  artifacts:
    expose_as: bench report
