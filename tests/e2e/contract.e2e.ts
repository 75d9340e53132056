// What Karpenter's and Cluster API's contracts demand of a provider, and the absence of plain harm.
import "./contract/methods.ts";
import "./contract/deletions.ts";
import "./contract/inputs.ts";
import "./contract/others.ts";
