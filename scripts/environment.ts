/** Blanks the variables by which a developer's shell would choose a suite or a stack for `rig`. */
export const withoutUserChoices = { TEST_SUITE: "", KARPENTER_CORE_DIR: "", RIG_STACK: "" };
