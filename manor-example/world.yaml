title: Tea at Harrowmere
prologue: >-
  Penelope Vane is twenty-one today, and Harrowmere is hers as soon as she signs the deed, which she means to do after
  tea. For nine years her trustee, Dr Crake, has had the spending of it, and his accounts will not bear reading. This
  morning the gardener's boy found a gap on the potting-shed shelf where the arsenic used to be.

heiress: penelope
poisoner: crake

rooms:
  study:        { name: the study,        at: [0, 0], doors: [library, still-room] }
  library:      { name: the library,      at: [1, 0], doors: [drawing-room, hall] }
  drawing-room: { name: the drawing room, at: [2, 0], doors: [conservatory] }
  still-room:   { name: the still room,   at: [0, 1], doors: [hall] }
  hall:         { name: the hall,         at: [1, 1], doors: [conservatory, kitchen] }
  conservatory: { name: the conservatory, at: [2, 1] }
  kitchen:      { name: the kitchen,      at: [1, 2] }

# The seed picks one of each `starts`.
things:
  cabinet:   { name: the cabinet,   kind: cabinet,   starts: [study, library] }
  stove:     { name: the stove,     kind: stove,     starts: [kitchen] }
  table:     { name: the tea table, kind: table,     starts: [drawing-room] }
  telephone: { name: the telephone, kind: telephone, starts: [hall] }
  tea:       { name: the teapot,    kind: tea,       starts: [kitchen, still-room] }
  poison:    { name: the arsenic,   kind: poison,    starts: [cabinet, cabinet, study, conservatory, kitchen] }
  key:       { name: the brass key, kind: key,       starts: [library, still-room, conservatory, hall, thrupp] }
  deed:      { name: the deed,      kind: deed,      starts: [cabinet] }
  locket:    { name: the locket,    kind: keepsake,  starts: [study, library, conservatory, hall] }

# Actions resolve in this order.
cast:
  penelope:
    name: Penelope
    role: the heiress
    manner: Warm, quick, and slow to think ill of anyone.
    personality: { ne: 0.8, fi: 0.7, te: 0.3, si: 0.3 }
    trust: { crake: 0.8, pell: 0.7, thrupp: 0.8, wren: 0.6 }
    starts: [drawing-room, library, conservatory]
    goals: [find-locket, come-of-age]
  crake:
    name: Dr Crake
    role: her trustee
    manner: Smooth and patient. You are ruined if Penelope signs the deed.
    personality: { ni: 0.8, te: 0.7, se: 0.4, fi: 0.2 }
    trust: { pell: 0.7, wren: 0.3 }
    starts: [hall, drawing-room, kitchen, conservatory]
    knows: [poison, deed]
    goals: [poison-tea]
  pell:
    name: Mr Pell
    role: the family solicitor
    manner: Dry and exact, with a great respect for doctors.
    personality: { te: 0.9, si: 0.5, ne: 0.2, fi: 0.1 }
    trust: { crake: 0.85, penelope: 0.8, thrupp: 0.6, wren: 0.4 }
    starts: [hall, drawing-room, conservatory]
    knows: [deed]
    goals: [bring-deed]
  thrupp:
    name: Mrs Thrupp
    role: the housekeeper
    manner: Brisk and motherly. Nothing out of place escapes you.
    personality: { si: 0.9, fe: 0.8, ti: 0.2, ne: 0.1 }
    trust: { penelope: 0.9, wren: 0.8, pell: 0.7, crake: 0.55 }
    starts: [kitchen, still-room, hall]
    knows: [tea, key, locket]
    goals: [serve-tea]
  wren:
    name: Wren
    role: the gardener's boy
    manner: Blunt and watchful, and devoted to Penelope.
    personality: { se: 0.8, fi: 0.8, ni: 0.6, te: 0.2 }
    trust: { penelope: 0.9, thrupp: 0.8, crake: 0.3 }
    starts: [conservatory, kitchen, drawing-room]
    goals: [protect-penelope]

# A goal with `when` forms on reflection, in anyone who believes those facts and has that `temper`.
goals:
  find-locket:
    wish: find her mother's locket
    task: recover locket
    until: [holds locket]
    priority: 2
  come-of-age:
    wish: sign the deed over tea in the drawing room
    task: inherit deed tea table
    until: [signed deed]
    standing: true
    priority: 1
  poison-tea:
    wish: put poison in Penelope's tea
    task: envenom tea poison table
    until: [tainted tea]
    dropped: [burnt poison]
    standing: true
    priority: 3
  bring-deed:
    wish: bring Penelope the deed from the cabinet
    task: deliver deed penelope
    until: [lies deed penelope]
    standing: true
    priority: 2
  serve-tea:
    wish: brew tea and lay it in the drawing room
    task: serve tea table
    until: [brewed tea, lies tea drawing-room]
    priority: 2
  protect-penelope:
    wish: find the poison and burn it before it harms Penelope
    task: destroy poison
    until: [burnt poison]
    standing: true
    priority: 3
    demands: { se: 1 }

  announce-tea:
    when: [me thrupp, brewed tea, lies tea drawing-room]
    wish: tell Penelope that tea is ready
    task: tell penelope tea-time tea
    dropped: [tainted tea]
    priority: 1
  mind-kitchen:
    when: [me thrupp, told penelope tea-time tea]
    wish: get back to the kitchen
    task: retire kitchen
    until: [at kitchen]
  lend-key:
    when: [holds key, asked $who key, not distrusts $who, not open cabinet, not locked cabinet]
    wish: let $who have the key
    task: deliver key $who
    dropped: [not holds key]
    priority: 3
  reassure-penelope:
    when: [burnt poison, not me crake, not me penelope]
    temper: { fi: 0.5 }
    wish: tell Penelope what became of the poison
    task: tell penelope good-news poison
    priority: 1
  keep-tea-clean:
    when: [tainted tea, not me crake]
    wish: throw out the poisoned tea and make a fresh pot
    task: serve tea table
    priority: 6
    demands: { si: 1, se: 1 }
  make-own-tea:
    when: [me penelope, suspects $who, brewed tea, not tainted tea, not laced $who]
    wish: drink no tea that she has not made herself
    task: serve tea table
    priority: 5
  warn-penelope:
    when: [suspects $who, not me crake, not me penelope]
    temper: { fe: 0.5 }
    wish: warn Penelope against $who
    task: tell penelope accuse $who
    priority: 5
    demands: { fe: 1 }
  confront:
    when: [doubts $who, not me crake]
    temper: { fi: 0.5 }
    wish: have it out with $who
    task: tell $who challenge poison
    priority: 2
    demands: { fi: 1, ni: 0.5 }
  go-to-pell:
    when: [suspects $who, not heard accuse $who, not me crake, not me pell]
    wish: lay the case against $who before Mr Pell
    task: tell pell accuse $who
    dropped: [reported $who]
    priority: 4
    demands: { si: 1, te: 1 }
  call-police:
    when: [suspects $who, not me crake]
    temper: { te: 0.6 }
    wish: hand $who over to the police
    task: report $who
    until: [reported $who]
    priority: 5
    demands: { te: 1 }
  press-tea:
    when: [me crake, tainted tea]
    wish: see that Penelope does not miss her tea
    task: tell penelope urge tea
    priority: 1
  shift-blame:
    when: [me crake, fears $who]
    wish: turn Mr Pell against $who
    task: tell pell accuse $who
    priority: 4
  burn-deed:
    when: [me crake, not located poison]
    wish: burn the deed instead
    task: destroy deed
    until: [burnt deed]
    standing: true
    priority: 5
  snatch-deed:
    when: [me crake, lies deed penelope, not tainted tea, holds poison]
    wish: get the deed from Penelope and burn it
    task: destroy deed
    until: [burnt deed]
    priority: 6

# What a character concludes on reflection, once for each person that it fits.
insights:
  locked-out:
    when: [locked cabinet, not located key]
    thoughts:
      - Father never locked that cabinet in his life.
      - Locked! And I was so careful to leave it on the latch.
      - Most irregular. There must be a key.
      - Who has been locking things in my house?
      - Folk don't lock up what they aren't ashamed of.
  eyewitness:
    when: [laced $who]
    concludes: [suspects $who]
    thoughts:
      - That was not sugar. $who has poisoned the tea.
      - I saw it with my own eyes, and it was $who.
      - $who! In front of a witness, too.
  safe-hands:
    when: [meddled $who, trusts $who, not suspects $who, not me crake]
    thoughts:
      - $who has the arsenic. For the wasps, no doubt.
      - If anyone must have the arsenic, I am glad it is $who.
      - I dare say $who has a proper use for arsenic.
  bad-hands:
    when: [meddled $who, not trusts $who, not distrusts $who, not suspects $who, not heard accuse $who, not me crake]
    concludes: [doubts $who]
    thoughts:
      - $who has the arsenic, and I can think of no good reason for it.
      - Now what does $who want with arsenic, today of all days?
      - Arsenic, and $who. I shall remember that.
  worst-hands:
    when: [meddled $who, distrusts $who, not laced $who, not me crake]
    concludes: [doubts $who, suspects $who]
    thoughts:
      - I never did like $who. That arsenic is meant for somebody.
      - It is not rats that $who wants that arsenic for.
      - $who, with arsenic. I might have known.
  light-fingers:
    when: [thief $who, not suspects $who, not me crake]
    concludes: [suspects $who]
    thoughts:
      - Anyone who will pick a pocket will do worse. $who is up to something.
      - So $who is a thief. What else?
  persuaded:
    when: [heard accuse $who, not trusts $who, not suspects $who, not me crake]
    concludes: [suspects $who]
    thoughts:
      - $who? It fits. It fits horribly well.
      - I have been very slow about $who.
      - There is certainly a case for $who to answer.
      - I said all along there was something about $who.
  loyal:
    when: [heard accuse $who, trusts $who, not suspects $who, not me crake]
    thoughts:
      - $who, a poisoner? I will not believe it.
      - Not $who. Never.
      - That is slander, and $who would be entitled to damages.
  deaf-ear:
    when: [said $who accuse, distrusts $who, not me crake]
    thoughts: [I would not hang a cat on the word of $who., $who would say anything.]
  robbed:
    when: [me penelope, refreshed penelope, not holds deed]
    thoughts: [The deed! It was by my saucer a moment ago.]
  found-out:
    when: [me crake, said $who challenge]
    concludes: [fears $who]
    thoughts: ["$who knows too much. Somebody must be blamed, and it had better be $who."]
  disarmed:
    when: [me crake, not located poison]
    thoughts: [So much for the arsenic. But she cannot sign what is not there.]
  out-of-time:
    when: [me crake, lies deed penelope, not tainted tea, holds poison]
    thoughts: ["She has the deed, and I have not had a moment alone with that pot."]

topics:
  ask:
    says:
      - Have you seen $about anywhere?
      - I don't suppose you know what has become of $about?
      - I am looking for $about. Has it come your way?
      - Where would one find $about in this house?
  accuse:
    conduct: -0.7
    says:
      - It is $about. There is poison in this house, and $about means to use it.
      - I hardly like to say it, but ask $about where the arsenic went.
      - Take nothing that $about has been near. I mean it. Nothing.
  challenge:
    says:
      - I know what you have in your pocket, and I know what it does.
      - That is a curious thing to carry about at teatime. What do you want with $about?
  tea-time:
    says:
      - Tea is in the drawing room, my lamb, and it will not stay hot for the law.
      - Your tea is ready, Miss Penelope, and there is seed cake.
  urge:
    says:
      - You look pale, my dear. A cup of tea, I think. Doctor's orders.
      - Never sign anything on an empty stomach. Have your tea first.
  good-news:
    says:
      - I found $about, miss, and it has gone up the kitchen chimney.
      - You need not fret about $about, miss. It is ashes.

endings:
  inherited: >-
    The ink dries. Harrowmere belongs to Penelope, who asks, as her first act, to see the accounts. Dr Crake is
    understood to have been called away to a patient in Buenos Aires.
  poisoned: >-
    $who remarks that the tea is rather sweet today, and then that the room is rather dark. Dr Crake, who is luckily on
    hand, certifies a weak heart.
  disinherited: >-
    Nine years of waiting go up the kitchen chimney. The case will be in Chancery until Penelope is grey, and Dr Crake
    has kindly agreed to look after things meanwhile.
  unmasked: >-
    The constable leans his bicycle against the porch, hears everybody out, and asks $who to come along quietly.
    Penelope signs in the morning, and takes coffee ever after.
  wronged: >-
    The constable leans his bicycle against the porch and, on the word of a gentleman, takes $who away. The signing is
    put off. Dr Crake thinks he will stay to dinner.
  nightfall: >-
    The lamps are lit and the tea is cold. Nothing has been signed, and everybody goes up to bed and locks the door.

# The first wording of each is the plain one, which witnesses remember. The story takes them in turn.
wording:
  moves: [$who goes to $to., $who crosses to $to., $who leaves $room for $to., $who makes for $to.]
  joins:
    - $who joins $other in $room.
    - $who comes upon $other in $room.
    - $other looks up as $who comes into $room.
    - $who looks into $room, and finds $other there.
    - $other has company in $room, for $who has come in.
  collides:
    - $who runs into $other in the doorway.
    - $who, on the way out of $room, is brought up short by $other.
  searches:
    - $who searches $room and finds nothing.
    - $who goes through $room, to no purpose.
    - $room yields nothing to $who but dust.
    - $who tries every drawer and corner of $room in vain.
  uncovers:
    - $who searches $room and finds $thing.
    - Behind a row of odds and ends in $room, $who comes upon $thing.
    - $who turns $room over, and there is $thing.
  takes: [$who takes $thing., $who picks up $thing., $who gathers up $thing.]
  gives: [$who gives $thing to $other., $who puts $thing into $other's hands.]
  steals: [$who steals $thing from $other., "$who brushes against $other, and comes away with $thing."]
  unlocks:
    - $who unlocks $thing, and its hinges are heard all over the house.
    - The key turns, and $who swings $thing open with a shriek that carries to every room.
  brews: [$who brews fresh tea., $who scalds $thing and makes the tea.]
  laces: [$who tips poison into $thing., "$who lifts the lid of $thing, and a little white powder goes in."]
  burns: [$who burns $thing in the stove., $who opens the stove and feeds $thing to the fire.]
  lays: [$who puts $thing down in $room., $who sets $thing on the table in $room.]
  drinks: [$who drinks the tea., "$who pours a cup, stirs it, and drinks."]
  signs: [$who signs $thing., $who uncaps a pen and signs $thing.]
  reports: [$who telephones the police about $other., $who rings the police station and gives $other's name.]
  waits: [$who waits., $who lingers in $room., $who watches the clock in $room.]
  notices: [$who sees it., It is not lost on $who., $who happens to be looking.]
  elsewhere: ["In $room, $sentence", "In $room $sentence", "Over in $room, $sentence"]

  talks:
    - "$who says to $other: “$words”"
    - $who turns to $other. “$words”
    - $who catches $other in $room. “$words”
    - $who draws $other aside. “$words”
  replies: ["$who answers: “$words”", $who considers. “$words”, $who hardly looks up. “$words”]
  has-it: [I have it here., "It is in my pocket, as it happens."]
  saw-it: [Try $other., "$other, when I last saw it."]
  saw-it-held: [$other has it., You might ask $other.]
  saw-it-burnt: [It has been burnt., "In the stove, what is left of it."]
  has-not-seen-it: ["No.", I am afraid I cannot help you., Not since Tuesday., I have had other things to think about.]

  finds-locked: ["$who tries $thing, but it is locked.", $who rattles the door of $thing. Locked.]
  misses-thing: ["$who reaches for $thing, but it is not there.", "$who looks round for $thing, in vain."]
  misses-person: ["$who looks for $other, who is not there.", "$who turns round, but $other has just left $room."]
  is-caught: [$other catches $who trying to steal $thing., "$who has two fingers on $thing when $other looks down."]
  fumbles: [$who can do nothing with $thing like that., $who fiddles with $thing to no effect.]
  is-stopped: ["$who is stopped: $words."]
  is-silent: [$who stands lost in thought., $who cannot think what to do.]

  intends: [$who means to $wish.]
  thinks: ["$who thinks: ‘$words’", "‘$words’ So it seems to $who.", "It comes to $who: ‘$words’"]
  resolves: [$who resolves to $wish., $who decides to $wish., $who's mind is made up to $wish.]
  gives-up: [$who gives up trying to $wish., It is no use for $who to try to $wish.]
  tries-again: [$who will have to find another way., $who must think again., That upsets $who's plan.]
  reconsiders: ["On reflection, $who changes course.", $who thinks of a better way., $who stops and reconsiders.]

# Rules on actions, as in a case file. For instance:
# policy:
#   - { deny: 'action.capability == "steal"', reason: nobody picks pockets at Harrowmere }
