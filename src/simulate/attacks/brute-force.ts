import { Dice } from "../dice.js";
import {
  FTP_LOGIN,
  HTTP_LOGIN,
  type Login,
  MQTT_LOGIN,
  overTls,
  RTSP_LOGIN,
  SSH_LOGIN,
  TELNET_LOGIN,
} from "../ip/dialects.js";
import { type Host, remoteHost } from "../ip/host.js";
import { Connection } from "../ip/tcp.js";
import type { Process } from "../world.js";
import { attackClass, type Scene } from "./scene.js";

/** One tool against one kind of server: its connections all open alike, and make the same number of tries. */
function drawGuesser({ lan, dice }: Scene, login: Login) {
  const [port, opening] = [login.port(dice), login.opening(dice)];
  const tries = dice.chance(0.5) ? 1 : dice.whole(1, login.triesPerConnection);
  const penalty = login === SSH_LOGIN || login === TELNET_LOGIN ? dice.spread(0.02, 4) : dice.spread(0.001, 0.3);
  const [sizeSeed, serverCloses] = [dice.seed(), dice.chance(0.5)];
  return function* (attacker: Host, victim: Host): Process {
    const connection = new Connection(lan, attacker, victim, port);
    if (!(yield* connection.open())) return;
    yield* connection.play(opening);
    for (let attempt = 0; attempt < tries; attempt++) {
      yield* connection.play(login.attempt(new Dice(sizeSeed + dice.below(3)), false));
      yield dice.around(penalty, 0.2);
    }
    yield* connection.close(serverCloses ? connection.server : connection.client);
  };
}

const keepGuessing = (scene: Scene, guess: () => Process) =>
  scene.repeat(scene.scale(45, 0.04), scene.scale(30, 700), guess);

const guessAt = (login: Login, tlsPort?: number) => (scene: Scene) => {
  const [attacker, victim] = scene.anyDirection();
  const guess = drawGuesser(scene, tlsPort && scene.dice.chance(0.25) ? overTls(login, tlsPort) : login);
  return keepGuessing(scene, () => guess(attacker, victim));
};

export const BRUTE_FORCE = attackClass("brute-force", [3600, 90], {
  ssh: guessAt(SSH_LOGIN),
  telnet: guessAt(TELNET_LOGIN),
  mqtt: guessAt(MQTT_LOGIN, 8883),
  http: guessAt(HTTP_LOGIN, 443),
  ftp: guessAt(FTP_LOGIN),
  rtsp: guessAt(RTSP_LOGIN),

  /** A few guesses at each of many devices. */
  spray(scene) {
    const { site, dice } = scene;
    const attacker = scene.insider();
    scene.accuse(attacker, site.rangeOf(attacker));
    const near = [site.gateway, ...site.hosts].filter((host) => site.rangeOf(host) === site.rangeOf(attacker));
    const others = near.filter((host) => host !== attacker);
    const targets = dice.shuffle(others).slice(0, dice.whole(3, 30));
    if (targets.length === 0) targets.push(scene.accuse(attacker, site.gateway)[1]);
    const guess = drawGuesser(scene, dice.pick([SSH_LOGIN, TELNET_LOGIN, HTTP_LOGIN]));
    return keepGuessing(scene, () => guess(attacker, dice.pick(targets)));
  },

  distributed(scene) {
    const { dice } = scene;
    const [, victim] = scene.accuse("*", scene.device());
    const crowd = Array.from({ length: dice.size(5, 60) }, () => remoteHost(dice));
    const guess = drawGuesser(scene, dice.pick([SSH_LOGIN, TELNET_LOGIN, MQTT_LOGIN]));
    return keepGuessing(scene, () => guess(dice.pick(crowd), victim));
  },
});
