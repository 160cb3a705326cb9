// What files are called. A file's format is told from its content, never from these.

const TABLES = String.raw`csv|tsv|tab|psv|txt|data|arff|parquet|pq|xlsx|log\.labell?ed`;
const TABLES_AND_TRAFFIC = `${TABLES}|cap|pcap|pcapng|log`;

const endsIn = (endings: string) => new RegExp(String.raw`\.(${endings})(\.gz)?$`, "i");

export const isNamedLikeTable = (path: string) => endsIn(TABLES).test(path);

export const isNamedLikeData = (path: string) => endsIn(TABLES_AND_TRAFFIC).test(path);

const ALL_ENDINGS = new RegExp(String.raw`(\.(${TABLES_AND_TRAFFIC}|gz))+$`, "i");

/** "scan.pcap.csv.gz" gives "scan". */
export const withoutEndings = (name: string) => name.replace(ALL_ENDINGS, "");
