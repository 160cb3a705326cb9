import { columnFinder } from "./names.js";

/** A public data set, recognised by its columns. */
export interface Dataset {
  readonly name: string;
  /** Columns that together tell it from the others. */
  readonly signature: readonly string[];
  /** Its label columns, the default first. */
  readonly labels: readonly string[];
  readonly benign: string;
  /** Identifiers whose names do not give them away. */
  readonly identifiers?: readonly string[];
  /** Other spellings of a class. */
  readonly spellings?: Readonly<Record<string, readonly string[]>>;
  /** The usual grouping of its classes, which --fine-labels turns off. */
  readonly families?: Readonly<Record<string, readonly string[]>>;
  readonly blankIsBenign?: boolean;
  /** Classes that are benign too, although their names do not say so. */
  readonly alsoBenign?: readonly string[];
  /** Words that stand for a missing cell. */
  readonly blanks?: readonly string[];
  /** If it comes as a file for each class, with no label: how the names of its classes begin. */
  readonly classFiles?: RegExp;
  /** For files without a header: the names, the lengths that a row may have, and the columns that hold words. */
  readonly headerless?: { names: readonly string[]; widths: readonly number[]; words: readonly string[] };
}

const list = (names: string) => names.trim().split(/\s+/);

const NSL_KDD_COLUMNS = list(`
  duration protocol_type service flag src_bytes dst_bytes land wrong_fragment urgent hot num_failed_logins logged_in
  num_compromised root_shell su_attempted num_root num_file_creations num_shells num_access_files num_outbound_cmds
  is_host_login is_guest_login count srv_count serror_rate srv_serror_rate rerror_rate srv_rerror_rate same_srv_rate
  diff_srv_rate srv_diff_host_rate dst_host_count dst_host_srv_count dst_host_same_srv_rate dst_host_diff_srv_rate
  dst_host_same_src_port_rate dst_host_srv_diff_host_rate dst_host_serror_rate dst_host_srv_serror_rate
  dst_host_rerror_rate dst_host_srv_rerror_rate class difficulty`);

const RAW_UNSW_COLUMNS = list(`
  srcip sport dstip dsport proto state dur sbytes dbytes sttl dttl sloss dloss service Sload Dload Spkts Dpkts swin dwin
  stcpb dtcpb smeansz dmeansz trans_depth res_bdy_len Sjit Djit Stime Ltime Sintpkt Dintpkt tcprtt synack ackdat
  is_sm_ips_ports ct_state_ttl ct_flw_http_mthd is_ftp_login ct_ftp_cmd ct_srv_src ct_srv_dst ct_dst_ltm ct_src_ltm
  ct_src_dport_ltm ct_dst_sport_ltm ct_dst_src_ltm attack_cat label`);

const UNSW = { labels: ["attack_cat", "label"], benign: "Normal", spellings: { Backdoor: ["Backdoors"] } };
const NETFLOW = { labels: ["Attack", "Label"], benign: "Benign", identifiers: ["DNS_QUERY_ID", "Dataset"] };
const NETFLOW_V1 = list("L7_PROTO IN_BYTES OUT_BYTES IN_PKTS OUT_PKTS TCP_FLAGS FLOW_DURATION_MILLISECONDS");
const CIC = ["Flow Duration", "Flow IAT Mean", "Flow Byts/s", "Idle Max"];

/** The first that fits is taken, so a set comes before one whose signature is part of its own. */
export const DATASETS: readonly Dataset[] = [
  {
    name: "NSL-KDD",
    signature: list("protocol_type service flag src_bytes serror_rate dst_host_srv_count"),
    labels: ["class"],
    benign: "normal",
    identifiers: list("difficulty difficulty_level difficulty_score level score last_flag success_pred"),
    families: {
      DoS: list("apache2 back land mailbomb neptune pod processtable smurf teardrop udpstorm"),
      Probe: list("ipsweep mscan nmap portsweep saint satan"),
      R2L: list(`ftp_write guess_passwd imap multihop named phf sendmail snmpgetattack snmpguess spy
        warezclient warezmaster worm xlock xsnoop`),
      U2R: list("buffer_overflow httptunnel loadmodule perl ps rootkit sqlattack xterm"),
    },
    headerless: { names: NSL_KDD_COLUMNS, widths: [41, 42, 43], words: list("protocol_type service flag") },
  },
  {
    ...UNSW,
    name: "UNSW-NB15 (raw)",
    signature: list("dsport sttl ct_state_ttl ct_srv_src"),
    blankIsBenign: true,
    headerless: { names: RAW_UNSW_COLUMNS, widths: [49], words: list("srcip dstip proto state") },
  },
  { ...UNSW, name: "UNSW-NB15", signature: list("sttl sload ct_state_ttl ct_srv_src") },
  { ...NETFLOW, name: "NetFlow v2", signature: [...NETFLOW_V1, "CLIENT_TCP_FLAGS", "LONGEST_FLOW_PKT"] },
  { ...NETFLOW, name: "NetFlow v1", signature: NETFLOW_V1 },
  {
    name: "ToN-IoT",
    signature: list("conn_state missed_bytes src_ip_bytes dns_qtype weird_name"),
    labels: ["type", "label"],
    benign: "normal",
    identifiers: list("dns_query ssl_subject ssl_issuer http_uri http_referrer http_user_agent"),
  },
  {
    name: "Bot-IoT",
    signature: list("seq stddev srate drate mean"),
    labels: ["category", "attack", "subcategory"],
    benign: "Normal",
    identifiers: list("pkSeqID seq soui doui sco dco"),
  },
  { name: "IoTID20", signature: [...CIC, "Sub_Cat"], labels: ["Cat", "Label", "Sub_Cat"], benign: "Normal" },
  { name: "CICFlowMeter (CIC-IDS2017, CSE-CIC-IDS2018, IoTID20)", signature: CIC, labels: ["Label"], benign: "Benign" },
  {
    name: "greywatch flows",
    signature: list("src_packets dst_packets src_payload_bytes src_byte_share"),
    labels: ["class"],
    benign: "benign",
    identifiers: list("vlan src_ttl dst_ttl dst_name dns_query end_reason"),
  },
  {
    name: "WSN-DS",
    signature: list("Is_CH Dist_To_CH ADV_S JOIN_S SCH_S"),
    labels: ["Attack_type"],
    benign: "Normal",
    identifiers: ["who_CH"],
    spellings: { Normal: ["0"], Blackhole: ["1"], Flooding: ["2"], Grayhole: ["3"], Scheduling: ["4", "TDMA"] },
  },
  {
    name: "CICIoT2023 or CICIoMT2024",
    signature: ["Header_Length", "Protocol Type", "syn_flag_number", "Tot sum", "Tot size"],
    labels: ["label"],
    benign: "Benign",
    classFiles:
      /^(Benign(Traffic)?$|(D?DoS|MITM|Mirai|MQTT|Recon|TCP_IP)-|(ARP|DNS)_Spoofing|Backdoor_Malware|BrowserHijacking|(Command|Sql)Injection|DictionaryBruteForce|Uploading_Attack|VulnerabilityScan|XSS)/i,
  },
  {
    name: "N-BaIoT",
    signature: list("MI_dir_L5_weight H_L5_weight HH_jit_L5_mean"),
    labels: [],
    benign: "benign",
    classFiles: /^(benign(_traffic)?$|(gafgyt|mirai)\.)/i,
  },
  {
    name: "Edge-IIoTset",
    signature: list("arp.opcode icmp.seq_le tcp.ack_raw dns.qry.name.len mbtcp.trans_id"),
    labels: ["Attack_type", "Attack_label"],
    benign: "Normal",
    // Its dns.qry.name.len holds the names themselves.
    identifiers: list(`arp.dst.proto_ipv4 arp.src.proto_ipv4 icmp.checksum icmp.seq_le tcp.checksum tcp.options
      tcp.payload udp.port http.file_data http.request.uri.query http.request.full_uri http.referer dns.qry.name
      dns.qry.name.len mqtt.msg mqtt.topic`),
  },
  {
    name: "MQTTset",
    signature: list("tcp.time_delta mqtt.conack.flags mqtt.hdrflags mqtt.kalive mqtt.msgid"),
    labels: ["target"],
    benign: "legitimate",
    identifiers: list("tcp.checksum mqtt.msg mqtt.msgid mqtt.topic mqtt.clientid mqtt.username mqtt.passwd"),
  },
  {
    name: "RT-IoT2022",
    signature: list("fwd_pkts_tot fwd_data_pkts_tot fwd_pkts_payload.min fwd_init_window_size Attack_type"),
    labels: ["Attack_type"],
    benign: "Normal",
    alsoBenign: list("MQTT_Publish Thing_Speak Wipro_bulb"),
  },
  {
    name: "X-IIoTID",
    signature: list("Scr_bytes Des_bytes Avg_ideal_time OSSEC_alert"),
    labels: ["class1", "class2", "class3"],
    benign: "Normal",
    blanks: ["aza"],
  },
];

export function recogniseDataset(columnNames: readonly string[]): Dataset | undefined {
  const find = columnFinder(columnNames);
  return DATASETS.find(({ signature }) => signature.every((name) => find(name) >= 0));
}
