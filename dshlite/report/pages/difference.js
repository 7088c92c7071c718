// Which words differ between two texts.

// A Chinese or Japanese character is a word here. A number keeps its point, a word its apostrophe.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]`;
const LETTER = String.raw`(?!${UNSPACED})[\p{L}\p{M}\p{N}]`;
const WORD = new RegExp(String.raw`(?:${LETTER}|\b[.,](?=\d)|\b['’]\b)+|\S`, "gu");
const MOST_CELLS = 25_000_000; // 5,000 words by 5,000

/** The marks for `markedText` of the words that only the old text has, and only the new one. */
function differingWords(oldText, newText) {
  const [before, after] = [wordsOf(oldText), wordsOf(newText)];
  const spellings = (words) => words.map((word) => word.text);
  const [keptBefore, keptAfter] = wordsInCommon(spellings(before), spellings(after));
  return [marksOf(before, keptBefore, "removed"), marksOf(after, keptAfter, "added")];
}

function wordsOf(text) {
  const length = (piece) => Array.from(piece).length;
  const words = [];
  let unitsDone = 0;
  let end = 0;
  for (const match of text.matchAll(WORD)) {
    const start = end + length(text.slice(unitsDone, match.index));
    end = start + length(match[0]);
    unitsDone = match.index + match[0].length;
    words.push({ text: match[0], start, end });
  }
  return words;
}

/** For each list, whether each of its words is in the longest sequence that both share. */
function wordsInCommon(a, b) {
  const shortest = Math.min(a.length, b.length);
  let head = 0;
  while (head < shortest && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const middles = [a, b].map((words) => words.slice(head, words.length - tail));
  const isTooLong = middles[0].length * middles[1].length > MOST_CELLS;
  const kept = isTooLong ? inBothAnywhere(...middles) : longestCommonSequence(...middles);
  return kept.map((middle) => [...Array(head).fill(true), ...middle, ...Array(tail).fill(true)]);
}

function longestCommonSequence(a, b) {
  // best[i][j] is the length of the longest sequence that a.slice(i) and b.slice(j) share.
  const best = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      if (a[i] === b[j]) best[i][j] = best[i + 1][j + 1] + 1;
      else best[i][j] = Math.max(best[i + 1][j], best[i][j + 1]);
    }
  }
  const keptA = a.map(() => false);
  const keptB = b.map(() => false);
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) keptA[i++] = keptB[j++] = true;
    else if (best[i + 1][j] >= best[i][j + 1]) i++;
    else j++;
  }
  return [keptA, keptB];
}

/** A rough answer for texts that are too long to align. */
function inBothAnywhere(a, b) {
  const [inA, inB] = [new Set(a), new Set(b)];
  return [a.map((word) => inB.has(word)), b.map((word) => inA.has(word))];
}

/** One mark for each stretch of words that were not kept. */
function marksOf(words, kept, kind) {
  const marks = [];
  words.forEach((word, at) => {
    if (kept[at]) return;
    if (at > 0 && !kept[at - 1]) marks.at(-1)[1] = word.end;
    else marks.push([word.start, word.end, kind]);
  });
  return marks;
}
