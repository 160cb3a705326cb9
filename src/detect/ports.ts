// Groups of registered ports. A model sees the group and never the number, so it cannot learn one network's ports.

/** FTP, SSH, Telnet, SMB, RTSP, MySQL, RDP, PostgreSQL and VNC. */
const LOGIN = [21, 22, 23, 445, 554, 3306, 3389, 5432, 5900];
const WEB = [80, 443, 8000, 8008, 8080, 8443];
/** MQTT, CoAP, XMPP and AMQP. */
const MESSAGING = [1883, 8883, 5683, 5684, 5222, 5671, 5672];
/** DHCP, NTP, NetBIOS, SSDP, STUN, mDNS and LLMNR. */
const HOUSEKEEPING = [67, 68, 546, 547, 123, 137, 138, 1900, 3478, 5353, 5355];
/** S7, Modbus, DNP3, EtherNet/IP and BACnet. */
const CONTROL = [102, 502, 20000, 44818, 47808];

export const PORT_GROUP_NAMES = [
  "no port",
  "a port for housekeeping",
  "the DNS port",
  "a web port",
  "a port for messaging",
  "a port of no common service",
  "a port for industrial control",
  "a port for logins",
];

export const UNCOMMON_PORT = 5;
export const LOGIN_PORT = 7;
/** The web, messaging and industrial control, where it is ordinary to connect anew for each request. */
export const POLLED_PORTS = [3, 4, 6];

/** For each port, its place in PORT_GROUP_NAMES. */
export const PORT_GROUPS = new Uint8Array(65536).fill(UNCOMMON_PORT);
for (const [group, ports] of [[0], HOUSEKEEPING, [53], WEB, MESSAGING, [], CONTROL, LOGIN].entries()) {
  for (const port of ports) PORT_GROUPS[port] = group;
}
