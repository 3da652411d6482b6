# The link scenarios once more, as split links. bfd and mold take gold's route through the plugin.
add_test(NAME link-split
  COMMAND ${FUNCSPEC_LIT} -sv -Dsplit --filter "[(](gold|lld)[)]$" ${PROJECT_BINARY_DIR}/tests/link/each)
set_tests_properties(link-split PROPERTIES LABELS lit ENVIRONMENT "${FUNCSPEC_LIT_ENVIRONMENT}")
