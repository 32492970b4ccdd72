# Judges every program in solutions/ on each push. Save it as .gitlab-ci.yml.
# The repository holds pourjudge's source in pourjudge/, as a submodule or a copy.
judge:
  image: rust:1.100
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    CARGO_HOME: $CI_PROJECT_DIR/.cargo
  cache:
    key: pourjudge
    paths: [.cargo/registry, pourjudge/target]
    when: always
  before_script:
    - cargo install --locked --path pourjudge --root /usr/local
  script:
    - pourjudge run pots solutions/* --report junit=reports/junit.xml --report html=reports/index.html
  artifacts:
    when: always
    paths: [reports]
    reports:
      junit: reports/junit.xml
