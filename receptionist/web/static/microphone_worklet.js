// Turns the microphone into what a phone line carries: 20 ms frames of 8 kHz G.711 mu-law.

const STEP = sampleRate / 8000;
const FRAME_SAMPLES = 160;

function toMulaw(sample) {
  const biased = Math.min(Math.round(Math.abs(sample) * 32768), 32635) + 132;
  const exponent = 24 - Math.clz32(biased);
  return ~((sample < 0 ? 0x80 : 0) | (exponent << 4) | ((biased >> (exponent + 3)) & 15)) & 255;
}

class Microphone extends AudioWorkletProcessor {
  frame = [];
  previous = 0;
  position = 0; // of the next sample to take, counted from `previous`

  // The input is low-passed already, so interpolating is enough.
  process([[samples = new Float32Array(128)]]) {
    for (const sample of samples) {
      for (; this.position < 1; this.position += STEP) {
        this.frame.push(toMulaw(this.previous + (sample - this.previous) * this.position));
        if (this.frame.length === FRAME_SAMPLES) this.port.postMessage(Uint8Array.from(this.frame.splice(0)));
      }
      this.position -= 1;
      this.previous = sample;
    }
    return true;
  }
}

registerProcessor("microphone", Microphone);
