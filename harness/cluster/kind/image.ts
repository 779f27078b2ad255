import semver from 'semver';
import { InputError } from '../../process/errors.js';
import { FIRST_VERSION_WITH_GATE, GATE, WITH_GATE, type KubernetesVersion } from '../versions.js';

export interface ImageOptions {
  kubernetes?: KubernetesVersion | undefined;
  kindImage?: string | undefined;
}

const IMAGES: Record<KubernetesVersion, string | undefined> = {
  // The configs name it themselves, so that they also work without shardbench.
  '1.37': undefined,
  '1.36': 'kindest/node:v1.36.1@sha256:3489c7674813ba5d8b1a9977baea8a6e553784dab7b84759d1014dbd78f7ebd5',
};

/** The node image to use in place of the configs' own, if any. */
export function chooseImage({ kubernetes, kindImage }: ImageOptions): string | undefined {
  if (kindImage === undefined) return kubernetes && IMAGES[kubernetes];
  if (kubernetes) throw new InputError('--kind-image and --kubernetes both choose the version. Give only one.');
  // Left to kind, this would fail after kubeadm's four-minute wait, with no word of the gate.
  const tagged = /\/node:(v\d+\.\d+\.\d+)(@|$)/.exec(kindImage)?.[1];
  if (tagged && !semver.satisfies(tagged, WITH_GATE)) {
    throw new InputError(`--kind-image is ${tagged}, and ${GATE} needs ${FIRST_VERSION_WITH_GATE} or later.`);
  }
  return kindImage;
}
